import { resolve } from 'node:path';
import envPaths from 'env-paths';
import { z } from 'zod';
import type { ImageNames } from '../core/dockerfile.ts';
import { InputError } from '../core/errors.ts';
import type { HostVariables } from '../core/tasks/host-variables.ts';

const logLevels = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'] as const;

/** A certificate or a key, as `VARIABLE_PATH` or `VARIABLE_DATA` gives it. */
export interface Pem {
  variable: string;
  path?: string;
  data?: string;
}

export interface TemporalSecurity {
  /** By default, whether any of the others is set. */
  tls?: boolean;
  apiKey?: string;
  serverName?: string;
  serverCa: Pem;
  clientCert: Pem;
  clientKey: Pem;
}

export interface Config {
  /** The data folder. */
  home: string;
  /** Fetched programs and the empty database. All of a user's data folders share it. */
  cache: string;
  host: string;
  /** 0 is any free port. */
  port: number;
  token: string | null;
  /** A remote service for the CLI to use. */
  url: string | null;
  /** Null chooses automatically. */
  sandbox: 'docker' | 'bubblewrap' | null;
  image: string | null;
  imageSubstitutes: ImageNames;
  hostVariables: HostVariables;
  /** How many runs a worker admits at once. */
  concurrency: number;
  /** How long a worker may be silent before its runs go to others. */
  leaseSeconds: number;
  /** With less than this free on its disks, a worker admits no run. */
  minFreeGiB: number;
  /** Null runs the embedded database. */
  databaseUrl: string | null;
  /** Encrypts provider keys at rest. */
  secret: string | null;
  /** Null runs the embedded Temporal server. */
  temporalAddress: string | null;
  temporalNamespace: string;
  temporalSecurity: TemporalSecurity;
  /** Where a browser finds an external server's UI. */
  temporalUiUrl: string | null;
  logLevel: (typeof logLevels)[number];
  /** Paths that take the place of a search. */
  programs: { temporal: string | null; bwrap: string | null };
}

function wholeNumber(min: number, max: number): z.ZodType<number, string> {
  return z
    .string()
    .refine((text) => /^\d+$/.test(text) && Number(text) >= min && Number(text) <= max, {
      error: ({ input }) => `is "${input}"; it must be a whole number from ${min} to ${max}`,
    })
    .transform(Number);
}

function oneOf<const Choice extends string>(choices: readonly Choice[]): z.ZodType<Choice> {
  return z.enum(choices, { error: ({ input }) => `is "${input}"; it must be one of ${choices.join(', ')}` });
}

const path = z.string().transform((text) => resolve(text));

const bearer = z.string().regex(/^[!-~]+$/, { error: 'must be printable ASCII with no spaces, to fit in a header' });

// A message repeats the value only where that cannot hold a password.
const variables = z
  .object({
    PROCTOR_HOME: path,
    PROCTOR_CACHE: path,
    PROCTOR_HOST: z.union([z.hostname(), z.ipv6()], { error: 'must be a host name or an IP address, with no port' }),
    PROCTOR_PORT: wholeNumber(0, 65_535),
    PROCTOR_TOKEN: bearer,
    PROCTOR_URL: z.url({ protocol: /^https?$/, error: 'must be a URL such as http://127.0.0.1:7470' }),
    PROCTOR_TEMPORAL_UI_URL: z.url({ protocol: /^https?$/, error: 'must be a URL such as http://127.0.0.1:8233' }),
    PROCTOR_SANDBOX: oneOf(['docker', 'bubblewrap']),
    PROCTOR_IMAGE: z.string(),
    PROCTOR_IMAGE_SUBSTITUTES: z
      .string()
      .regex(/^[\s,]*(\w[\w.:@/-]*=\w[\w.:@/-]*([\s,]+|$))*$/, {
        error: 'must be pairs such as postgres:16-alpine=my-postgres, separated by commas',
      })
      .transform((pairs) => Object.fromEntries(pairs.match(/[^\s,]+/g)?.map((pair) => pair.split('=')) ?? [])),
    PROCTOR_ALLOW_ENV: z
      .string()
      .regex(/^[\w\s,]*$/, { error: 'must be names of variables, separated by commas' })
      .transform((names) => names.split(/[\s,]+/)),
    PROCTOR_CONCURRENCY: wholeNumber(1, 1024),
    PROCTOR_LEASE_SECONDS: wholeNumber(6, 3600),
    PROCTOR_MIN_FREE_GIB: wholeNumber(0, 1_000_000),
    PROCTOR_DATABASE_URL: z
      .string()
      .regex(/^postgres(ql)?:\/\//, { error: 'must be a URL such as postgres://user:password@host:5432/proctor' }),
    PROCTOR_SECRET: z.string(),
    PROCTOR_LOG_LEVEL: oneOf(logLevels),
    PROCTOR_TEMPORAL_PATH: path,
    PROCTOR_BWRAP_PATH: path,
    TEMPORAL_ADDRESS: z
      .string()
      .regex(/^(\[[\da-f:.]+\]|[\w.-]+)(:\d{1,5})?$/i, { error: 'must be a host and a port, such as localhost:7233' }),
    TEMPORAL_NAMESPACE: z.string(),
    TEMPORAL_API_KEY: bearer,
    TEMPORAL_TLS: z.stringbool({ error: 'must be true or false' }),
    TEMPORAL_TLS_SERVER_NAME: z.string(),
  })
  .partial();

export function loadConfig(env: NodeJS.ProcessEnv = process.env): Config {
  const { data: set, error } = variables.safeParse(Object.fromEntries(Object.entries(env).filter(([, text]) => text)));
  if (error) throw new InputError(error.issues.map((issue) => `${String(issue.path[0])} ${issue.message}`).join('\n'));

  const pem = (variable: string): Pem => ({ variable, path: env[`${variable}_PATH`], data: env[`${variable}_DATA`] });
  const folders = envPaths('proctor', { suffix: '' });
  return {
    home: set.PROCTOR_HOME ?? folders.data,
    cache: set.PROCTOR_CACHE ?? folders.cache,
    host: set.PROCTOR_HOST ?? '127.0.0.1',
    port: set.PROCTOR_PORT ?? 7470,
    token: set.PROCTOR_TOKEN ?? null,
    url: set.PROCTOR_URL ?? null,
    sandbox: set.PROCTOR_SANDBOX ?? null,
    image: set.PROCTOR_IMAGE ?? null,
    imageSubstitutes: set.PROCTOR_IMAGE_SUBSTITUTES ?? {},
    hostVariables: new Map(
      Object.entries(env).flatMap(([name, value]) =>
        value !== undefined && set.PROCTOR_ALLOW_ENV?.includes(name) ? [[name, value]] : [],
      ),
    ),
    concurrency: set.PROCTOR_CONCURRENCY ?? 4,
    leaseSeconds: set.PROCTOR_LEASE_SECONDS ?? 30,
    minFreeGiB: set.PROCTOR_MIN_FREE_GIB ?? 1,
    databaseUrl: set.PROCTOR_DATABASE_URL ?? null,
    secret: set.PROCTOR_SECRET ?? null,
    temporalAddress: set.TEMPORAL_ADDRESS ?? null,
    temporalNamespace: set.TEMPORAL_NAMESPACE ?? 'default',
    temporalSecurity: {
      tls: set.TEMPORAL_TLS,
      apiKey: set.TEMPORAL_API_KEY,
      serverName: set.TEMPORAL_TLS_SERVER_NAME,
      serverCa: pem('TEMPORAL_TLS_SERVER_CA_CERT'),
      clientCert: pem('TEMPORAL_TLS_CLIENT_CERT'),
      clientKey: pem('TEMPORAL_TLS_CLIENT_KEY'),
    },
    temporalUiUrl: set.PROCTOR_TEMPORAL_UI_URL?.replace(/\/$/, '') ?? null,
    logLevel: set.PROCTOR_LOG_LEVEL ?? 'info',
    programs: { temporal: set.PROCTOR_TEMPORAL_PATH ?? null, bwrap: set.PROCTOR_BWRAP_PATH ?? null },
  };
}
