import type { AddressInfo } from 'node:net';
import type { FastifyInstance } from 'fastify';
import { awakeMs } from '../activities/awake-clock.ts';
import { messageOf, UnavailableError } from '../core/errors.ts';
import type { Database } from '../db/database.ts';
import { experimentIds } from '../db/experiments.ts';
import { unfinishedRunIds } from '../db/runs.ts';
import { hasScheduledWork } from '../db/schedules.ts';
import type { Config } from './config.ts';
import type { Lifetime } from './launch.ts';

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

/** Ends a background service once it has had no client and no work for a while. */
export function exitWhenIdle(api: FastifyInstance, db: Database, lifetime: Lifetime, idleSeconds = 60): void {
  let clients = 0;
  let lastBusy = awakeMs();
  api.server.on('request', (_request, response) => {
    clients += 1;
    response.once('close', () => {
      clients -= 1;
      lastBusy = awakeMs();
    });
  });
  const timer = setInterval(
    async () => {
      if ((await hasWork(db).catch(() => true)) || clients > 0) lastBusy = awakeMs();
      else if (awakeMs() - lastBusy >= idleSeconds * 1000) lifetime.end();
    },
    (idleSeconds * 1000) / 30,
  );
  lifetime.onStop(() => clearInterval(timer));
}

async function hasWork(db: Database): Promise<boolean> {
  if (await hasScheduledWork(db)) return true;
  return (await unfinishedRunIds(db)).length + (await experimentIds(db, ['running'])).length > 0;
}
