import { randomBytes } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { readAgentArchive } from '../activities/agents/read-agent-archive.ts';
import { matchPlans } from '../activities/models/match-plans.ts';
import { ProviderSlots } from '../activities/models/provider-slots.ts';
import { writeInstruction } from '../activities/models/write-instruction.ts';
import { archiveArtifacts } from '../activities/oracle/artifact-archive.ts';
import { packEntries } from '../activities/results/archive.ts';
import { exportRun } from '../activities/results/export-run.ts';
import { importRun } from '../activities/results/import-run.ts';
import { withStoredSnapshots } from '../activities/snapshots/stored-snapshots.ts';
import { readTaskArchive } from '../activities/tasks/read-task-archive.ts';
import { createApi } from '../api/app.ts';
import { RunWorkflows } from '../api/run-workflows.ts';
import { ScheduleTimers } from '../api/schedule-timers.ts';
import type { Services } from '../api/services.ts';
import { submitExperiment } from '../api/submit-experiment.ts';
import { messageOf } from '../core/errors.ts';
import { openDatabase } from '../db/database.ts';
import { ProviderRegistry } from '../db/providers.ts';
import { RunSets } from '../db/run-sets.ts';
import { unfinishedRunIds } from '../db/runs.ts';
import { Sealer } from '../db/sealing.ts';
import { persistent } from './home.ts';
import { startHousekeeping } from './housekeeping.ts';
import { exitWhenIdle, listen } from './listen.ts';
import { packageRoot, version } from './package-root.ts';
import type { Postgres } from './postgres.ts';
import { Sandboxes } from './sandboxes.ts';
import type { Lifetime, ServiceOptions } from './service.ts';
import { servicePreflight } from './service-preflight.ts';
import type { Temporal } from './temporal.ts';
import { CachedToolkit } from './toolkit.ts';
import { startWorker } from './worker.ts';

interface Parts extends ServiceOptions {
  postgres: Postgres;
  temporal: Temporal;
  lifetime: Lifetime;
}

/** Wires a worker and the API to running servers, and gives the API's address. */
export async function assemble({ config, log, background, postgres, temporal, lifetime }: Parts): Promise<string> {
  const { home, concurrency: places, hostVariables } = config;
  const kept = (name: string, bytes: number): string =>
    persistent(home, name, () => randomBytes(bytes).toString('hex'));

  const { db, installation, close } = await openDatabase(postgres.pool, join(packageRoot, 'db/migrations'));
  lifetime.onStop(close);
  const connection = Connection.lazy({ address: temporal.address });
  lifetime.onStop(() => connection.close());
  const client = new Client({ connection, namespace: temporal.namespace });
  const workflows = new RunWorkflows(client, installation);
  const timers = new ScheduleTimers(client, installation);

  const secret = config.secret ?? (postgres.embedded ? kept('secret', 32) : null);
  const sealer = secret === null ? null : new Sealer(secret, installation);
  const providers = new ProviderRegistry(db, sealer, process.env);
  const toolkit = new CachedToolkit(config.cache, (line) => log.info(line));
  const sandboxes = new Sandboxes(config, installation, (line) => log.info(line));
  sandboxes.select().catch((error) => log.warn(messageOf(error)));

  const worker = `${installation}-${kept('worker', 4)}`;
  const slots = new ProviderSlots(db, worker);
  const snapshotsFolder = join(home, 'snapshots');
  await rm(snapshotsFolder, { recursive: true, force: true });
  const { placesChanged, stop: stopChores } = await startHousekeeping({
    db,
    worker,
    places,
    workflows,
    timers,
    sandboxes,
    slots,
    log,
  });
  lifetime.onStop(stopChores);
  const running = await startWorker(
    {
      db,
      worker,
      providers,
      slots,
      snapshotsFolder,
      placesChanged,
      // The workflow also looks by itself, so a wake that fails only makes it late.
      experimentChanged: (id) => void workflows.signal(id, 'wake').catch(() => {}),
      submitExperiment: (...call) => submitExperiment(services, ...call),
      sealer,
      hostVariables,
      toolkit,
      backend: (name) => sandboxes.backend(name),
    },
    { temporal, installation, places, log },
  );
  lifetime.onStop(running.stop);
  running.stopped.catch(lifetime.end);

  const services: Services = {
    db,
    providers,
    workflows,
    timers,
    sealer,
    version,
    readTask: readTaskArchive,
    readTaskFiles: async (files, name) => readTaskArchive(await packEntries(files), { name }),
    readAgentFolder: readAgentArchive,
    chooseSandbox: (task, request) => sandboxes.choose(task, request),
    catalogSettings: async (...model) => (await import('../activities/models/catalog.ts')).catalogSettings(...model),
    diff: (runId, from, to, options) =>
      withStoredSnapshots(db, snapshotsFolder, runId, (store) => store.diff(from, to, options?.asBinary)),
    artifacts: (runId, task, events) =>
      withStoredSnapshots(db, snapshotsFolder, runId, (store) => archiveArtifacts(store, task, events)),
    exportRun: (...call) => exportRun({ db, providers, hostVariables, snapshotsFolder }, ...call),
    importRun: (archive) => importRun({ db, providers, hostVariables, snapshotsFolder }, archive),
    preflight: servicePreflight({
      db,
      connection,
      postgres,
      temporal,
      sandboxes,
      providers,
      slots,
      toolkit,
      home,
      concurrency: config.concurrency,
    }),
    writeInstruction: (...call) => writeInstruction({ providers, slots }, ...call),
    runSets: new RunSets(db),
    matchPlans: (...call) => matchPlans({ providers, slots }, ...call),
    describe: async () => ({
      version,
      pid: process.pid,
      home,
      background,
      temporal: { address: temporal.address, namespace: temporal.namespace, uiUrl: temporal.uiUrl },
      database: postgres.embedded ? 'embedded' : 'external',
      sandbox: sandboxes.selected?.backend.name ?? null,
      concurrency: places,
      unfinishedRuns: (await unfinishedRunIds(db)).length,
    }),
    stop: () => lifetime.end(),
  };
  const api = await createApi(services, config.token ?? kept('token', 24), log);
  lifetime.onStop(() => api.close());
  if (background) exitWhenIdle(api, db, lifetime);
  return listen(api, config, { orAnyPort: background });
}
