import type { FastifyInstance } from 'fastify';
import { awakeMs } from '../activities/awake-clock.ts';
import type { Database } from '../db/database.ts';
import { experimentIds } from '../db/experiments.ts';
import { unfinishedRunIds } from '../db/runs.ts';
import { hasScheduledWork } from '../db/schedules.ts';
import type { Lifetime } from './launch.ts';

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
