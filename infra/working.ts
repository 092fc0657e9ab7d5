import { setTimeout as sleep } from 'node:timers/promises';
import { awakeMs } from '../activities/awake-clock.ts';
import { ActivityHost } from '../activities/index.ts';
import { drawRound } from '../api/experiments/plan.ts';
import { submitExperiment } from '../api/experiments/submit.ts';
import type { Machine } from '../core/errands.ts';
import { InputError, messageOf } from '../core/errors.ts';
import { livingWorkers } from '../db/workers.ts';
import { createServices, type Role } from './api-services.ts';
import { startHousekeeping } from './housekeeping.ts';
import { Lease } from './lease.ts';
import { localMachine } from './local-machine.ts';
import { watchRuns } from './monitoring/watch-runs.ts';
import { Sandboxes } from './sandboxes.ts';
import type { Shared } from './shared.ts';
import { CachedToolkit } from './toolkit.ts';
import { startWorker } from './worker.ts';

/** Makes this process a worker. `lone` is for one that has no API beside it. */
export async function startWorking(shared: Shared, role: Role, lone?: { drainSeconds: number }): Promise<Machine> {
  const { config, log, db, installation, worker, folder, workflows, lifetime } = shared;
  const toolkit = new CachedToolkit(config.cache, (line) => log.info(line));
  const sandboxes = new Sandboxes(config, { installation, worker, folder }, (line) => log.info(line));
  const machine = localMachine(config, { db, toolkit, sandboxes });
  const services = createServices(shared, machine, role);
  const host = new ActivityHost({
    ...{ db, worker, machine, toolkit },
    watcher: watchRuns(log, shared.metrics),
    providers: shared.providers,
    slots: shared.slots,
    sealer: shared.sealer,
    snapshotsFolder: shared.snapshotsFolder,
    hostVariables: config.hostVariables,
    backend: (name) => sandboxes.backend(name),
    placesChanged: () => chores.placesChanged(),
    // The workflow also looks by itself, so a wake that fails only makes it late.
    experimentChanged: (id) => void workflows.signal(id, 'wake').catch(() => {}),
    drawRound: (...call) => drawRound(services, ...call),
    submitExperiment: (...call) => submitExperiment(services, ...call),
  });

  const lease = new Lease(shared, sandboxes);
  lifetime.onStop(() => lease.end());
  const requireAlike = (): Promise<void> => requireSameBackend(shared, sandboxes, lease);
  if (lone) await lease.setClosed('it is starting').then(requireAlike);
  await lease.setClosed(null);
  const chores = startHousekeeping({ ...shared, sandboxes, lease, openRuns: host.runs });
  lifetime.onStop(chores.stop);
  // A service does not wait for its image to be built, and answers even if it has no sandbox.
  if (!lone)
    sandboxes.select().then(
      () => requireAlike().catch((error) => error instanceof InputError && lifetime.end(error)),
      (error) => log.warn(messageOf(error)),
    );

  const running = await startWorker(host, shared);
  lifetime.onStop(running.stop);
  running.stopped.catch(lifetime.end);
  lifetime.onStop(async () => (await lifetime.ended) || drain(shared, lease, lone?.drainSeconds ?? 0));
  return machine;
}

/** A run's backend is part of its set-up, and any worker may be asked to choose it or to carry it out. */
async function requireSameBackend({ db, worker }: Shared, sandboxes: Sandboxes, lease: Lease): Promise<void> {
  const { backend, note } = await sandboxes.select();
  // Its own is announced first, so that two which start together cannot miss each other.
  await lease.renew();
  const unlike = (await livingWorkers(db)).find(
    ({ name, sandbox }) => name !== worker && sandbox && sandbox !== backend.name,
  );
  if (!unlike) return;
  throw new InputError(
    `this worker would use ${backend.name}${note ? ` (${note})` : ''}, but worker ${unlike.name} uses ${unlike.sandbox}; ` +
      `set PROCTOR_SANDBOX=${unlike.sandbox}`,
  );
}

async function drain({ db, worker }: Shared, lease: Lease, seconds: number): Promise<void> {
  await lease.setClosed('it is draining');
  const hasRuns = async (): Promise<boolean> =>
    (await livingWorkers(db)).some(({ name, taken }) => name === worker && taken > 0);
  for (const end = awakeMs() + seconds * 1000; awakeMs() < end && (await hasRuns()); ) await sleep(250);
}
