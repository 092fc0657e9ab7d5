import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import type { Registry } from 'prom-client';
import { ProviderSlots } from '../activities/models/provider-slots.ts';
import { packageRoot } from '../activities/package-root.ts';
import { ErrandWorkflows } from '../api/temporal/errand-workflows.ts';
import { RunWorkflows } from '../api/temporal/run-workflows.ts';
import { ScheduleTimers } from '../api/temporal/schedule-timers.ts';
import { type Database, openDatabase } from '../db/database.ts';
import { ProviderRegistry } from '../db/providers.ts';
import { Sealer } from '../db/sealing.ts';
import { keptSecret } from './home.ts';
import type { Launched } from './launch.ts';
import { processMetrics } from './monitoring/serve-metrics.ts';

/** What the API and a worker both work with. */
export interface Shared extends Launched {
  db: Database;
  installation: string;
  /** This process's name in the installation. It outlives a restart. */
  worker: string;
  connection: Connection;
  client: Client;
  workflows: RunWorkflows;
  timers: ScheduleTimers;
  errands: ErrandWorkflows;
  /** This process's own. */
  metrics: Registry;
  sealer: Sealer | null;
  providers: ProviderRegistry;
  slots: ProviderSlots;
  snapshotsFolder: string;
}

export async function openShared(launched: Launched, { hasWorker }: { hasWorker: boolean }): Promise<Shared> {
  const { config, folder, postgres, temporal, lifetime } = launched;
  const { db, installation, close } = await openDatabase(postgres.pool, join(packageRoot, 'db/migrations'));
  lifetime.onStop(close);
  const { address, tls, apiKey } = temporal;
  const connection = Connection.lazy({ address, tls, apiKey });
  lifetime.onStop(() => connection.close());
  const client = new Client({ connection, namespace: temporal.namespace });

  const secret = config.secret ?? (postgres.embedded ? keptSecret(config.home, 'secret', 32) : null);
  const sealer = secret === null ? null : new Sealer(secret, installation);
  const worker = `${installation}-${keptSecret(folder, 'worker', 4)}`;
  const snapshotsFolder = join(folder, 'snapshots');
  // An API's slots must not depend on a lease from a time when it had a worker.
  const slots = new ProviderSlots(db, hasWorker ? worker : `${worker}-api`);
  // What a crash of this process left.
  await Promise.all([rm(snapshotsFolder, { recursive: true, force: true }), slots.freeUnused()]);
  return {
    ...{ ...launched, db, installation, worker, connection, client, sealer, slots, snapshotsFolder },
    log: launched.log.child({ worker }),
    workflows: new RunWorkflows(client, installation),
    timers: new ScheduleTimers(client, installation),
    errands: new ErrandWorkflows(db, client, installation),
    metrics: processMetrics(),
    providers: new ProviderRegistry(db, sealer, process.env),
  };
}
