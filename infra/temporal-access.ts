import { readFileSync } from 'node:fs';
import type { TLSConfig } from '@temporalio/client';
import { InputError, messageOf } from '../core/errors.ts';
import type { Pem, TemporalSecurity } from './config.ts';

/** What the client's connection and the worker's both take. */
export interface TemporalAccess {
  address: string;
  tls?: TLSConfig | false;
  apiKey?: string;
}

export function accessTo(address: string, { tls, apiKey, ...security }: TemporalSecurity): TemporalAccess {
  const [serverRootCACertificate, crt, key] = [security.serverCa, security.clientCert, security.clientKey].map(read);
  if (Boolean(crt) !== Boolean(key))
    throw new InputError('set TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH together, or neither');
  const clientCertPair = crt && key && { crt, key };
  const isSecure = tls ?? Boolean(apiKey ?? security.serverName ?? serverRootCACertificate ?? crt);
  const settings = { serverNameOverride: security.serverName, serverRootCACertificate, clientCertPair };
  return { address, apiKey, tls: isSecure && settings };
}

function read({ variable, path, data }: Pem): Buffer | undefined {
  if (path && data) throw new InputError(`${variable}_PATH and ${variable}_DATA are both set; keep one`);
  if (!path) return data ? Buffer.from(data) : undefined;
  try {
    return readFileSync(path);
  } catch (error) {
    throw new InputError(`${variable}_PATH cannot be read (${messageOf(error)})`);
  }
}
