import type { AddressInfo } from 'node:net';
import type { FastifyInstance } from 'fastify';
import { messageOf, UnavailableError } from '../core/errors.ts';
import type { Config } from './config.ts';

/** Gives the address at which this machine reaches the API. */
export async function listen(
  api: FastifyInstance,
  config: Config,
  { orAnyPort }: { orAnyPort: boolean },
): Promise<string> {
  const { host, port } = config;
  try {
    await api.listen({ host, port });
  } catch (error) {
    if (orAnyPort) return listen(api, { ...config, port: 0 }, { orAnyPort: false });
    throw new UnavailableError(`the API cannot listen (${messageOf(error)}); set PROCTOR_PORT or PROCTOR_HOST`);
  }
  const local = { '0.0.0.0': '127.0.0.1', '::': '::1' }[host] ?? host;
  return `http://${local.includes(':') ? `[${local}]` : local}:${(api.server.address() as AddressInfo).port}`;
}
