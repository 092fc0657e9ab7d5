import { join } from 'node:path';
import { Registry } from 'prom-client';
import { readAgentArchive } from '../activities/agents/read-agent-archive.ts';
import { matchPlans } from '../activities/models/match-plans.ts';
import { writeInstruction } from '../activities/models/write-instruction.ts';
import { archiveArtifacts } from '../activities/oracle/artifact-archive.ts';
import { packageRoot, version } from '../activities/package-root.ts';
import { exportRun } from '../activities/results/export-run.ts';
import { importRun } from '../activities/results/import-run.ts';
import { listFiles, readChanges, readFile } from '../activities/snapshots/browse.ts';
import type { SnapshotStore } from '../activities/snapshots/store.ts';
import { withStoredSnapshots } from '../activities/snapshots/stored-snapshots.ts';
import { readTaskArchive } from '../activities/tasks/read-task-archive.ts';
import { packEntries } from '../activities/tasks/tar-entries.ts';
import type { Services } from '../api/services.ts';
import type { ServiceInfo } from '../api/shapes.ts';
import type { Machine } from '../core/errands.ts';
import { RunSets } from '../db/run-sets.ts';
import { unfinishedRunIds } from '../db/runs.ts';
import { livingWorkers } from '../db/workers.ts';
import { renderHtmlReport } from './html-report.ts';
import { installationMetrics } from './monitoring/installation-metrics.ts';
import { servicePreflight } from './preflight/service.ts';
import type { Shared } from './shared.ts';

export interface Role {
  /** Started by a command, so it takes any port if its own is in use, and exits when idle. */
  background: boolean;
  hasWorker: boolean;
}

export function createServices(shared: Shared, machine: Machine, role: Role): Services {
  const { db, providers, slots, workflows, timers, errands, sealer, snapshotsFolder, lifetime } = shared;
  const { hostVariables } = shared.config;
  const onSnapshots =
    <Rest extends unknown[], Result>(read: (store: SnapshotStore, ...rest: Rest) => Promise<Result>) =>
    (runId: string, ...rest: Rest): Promise<Result> =>
      withStoredSnapshots(db, snapshotsFolder, runId, (store) => read(store, ...rest));
  return {
    db,
    providers,
    workflows,
    timers,
    errands,
    sealer,
    version,
    hasHostVariable: (name) => Boolean(hostVariables.get(name)?.trim()),
    dashboardFolder: join(packageRoot, 'dist/web'),
    renderHtmlReport,
    readTask: readTaskArchive,
    readTaskFiles: async (files, name) => readTaskArchive(await packEntries(files), { name }),
    readAgentFolder: readAgentArchive,
    chooseSandboxes: (...call) => machine.chooseSandboxes(...call),
    catalogSettings: async (...model) => (await import('../activities/models/catalog.ts')).catalogSettings(...model),
    diff: onSnapshots((store, from, to, options) => store.diff(from, to, options?.asBinary)),
    changes: onSnapshots(readChanges),
    files: onSnapshots(listFiles),
    file: onSnapshots(readFile),
    artifacts: onSnapshots(archiveArtifacts),
    exportRun: (...call) => exportRun({ db, providers, hostVariables, snapshotsFolder }, ...call),
    importRun: (archive) => importRun({ db, providers, hostVariables, snapshotsFolder }, archive),
    preflight: servicePreflight(shared, machine),
    writeInstruction: (...call) => writeInstruction({ providers, slots }, ...call),
    runSets: new RunSets(db),
    matchPlans: (...call) => matchPlans({ providers, slots }, ...call),
    metrics: async () => Registry.merge([await installationMetrics(db), shared.metrics]).metrics(),
    describe: () => describe(shared, role),
    stop: () => lifetime.end(),
  };
}

async function describe(shared: Shared, { background, hasWorker }: Role): Promise<ServiceInfo> {
  const { db, config, postgres, temporal } = shared;
  const workers = await livingWorkers(db);
  return {
    version,
    pid: process.pid,
    home: config.home,
    background,
    temporal: { address: temporal.address, namespace: temporal.namespace, uiUrl: temporal.uiUrl },
    database: postgres.embedded ? 'embedded' : 'external',
    sandbox: workers.find(({ sandbox }) => sandbox)?.sandbox ?? null,
    concurrency: workers.reduce((sum, { places }) => sum + places, 0),
    worker: hasWorker ? shared.worker : null,
    workers,
    unfinishedRuns: (await unfinishedRunIds(db)).length,
  };
}
