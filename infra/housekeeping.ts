import type { OpenRuns } from '../activities/open-runs.ts';
import { mendSchedules } from '../api/schedules/mend.ts';
import { messageOf } from '../core/errors.ts';
import { withoutQuery } from '../db/database.ts';
import { commandExperiment, experimentIds } from '../db/experiments.ts';
import { freeSlotsOfTheGone } from '../db/provider-slots.ts';
import { getRun, unfinishedRunIds } from '../db/runs.ts';
import { forgetOldWorkers, livingWorkers, nextInLine, renewalsPerLease, runsOn, strandedRuns } from '../db/workers.ts';
import type { Lease } from './lease.ts';
import type { Sandboxes } from './sandboxes.ts';
import type { Shared } from './shared.ts';

export interface Household extends Shared {
  sandboxes: Sandboxes;
  lease: Lease;
  openRuns: OpenRuns;
}

export interface Housekeeping {
  /** Fills free places now, without waiting for the next round. */
  placesChanged(): void;
  stop(): void;
}

/** Every worker's chores. Each works from the database alone and can be repeated, so a crash in one loses nothing. */
export function startHousekeeping(household: Household): Housekeeping {
  const leaseMs = household.config.leaseSeconds * 1000;
  const chores = [
    repeat(wakeNextInLine, 2000, household),
    repeat(renew, leaseMs / renewalsPerLease, household),
    repeat(moveStranded, 2000, household),
    repeat(reconcile, 30_000, household),
    repeat(reconcileExperiments, 30_000, household),
    repeat(mendSchedules, 30_000, household),
    repeat(reap, Math.min(leaseMs, 30_000), household),
  ] as const;
  return {
    placesChanged: chores[0].now,
    stop() {
      for (const chore of chores) chore.stop();
    },
  };
}

async function renew({ lease, slots }: Household): Promise<void> {
  lease.findStorage().catch(() => {});
  await lease.renew();
  await slots.freeUnused();
}

/** Runs that wait for a place do not poll, so a long line costs nothing. */
async function wakeNextInLine({ db, workflows }: Household): Promise<void> {
  for (const runId of (await nextInLine(db)).keys()) await workflows.signal(runId, 'wake');
}

/** The workflow does the moving, so that no crash can come between the move and its knowing of it. */
async function moveStranded({ db, workflows }: Household): Promise<void> {
  for (const runId of await strandedRuns(db)) await workflows.signal(runId, 'stranded');
}

/** Gives a workflow to each unfinished run that has none. It goes on from the run's log, so no turn is lost. */
async function reconcile({ db, workflows, log }: Household): Promise<void> {
  for (const runId of await unfinishedRunIds(db)) {
    const status = await workflows.statusOf(runId);
    if (status === 'RUNNING' || (await getRun(db, runId)).status.outcome) continue;
    log.warn({ runId, status }, 'starting a workflow for a run that has none');
    // Whoever terminated it wanted the run ended, and cancelling is what removes its sandboxes.
    await workflows.start(runId, status === 'TERMINATED' || status === 'CANCELLED');
  }
}

async function reconcileExperiments({ db, workflows }: Household): Promise<void> {
  for (const id of await experimentIds(db, ['running', 'paused'])) {
    // As with a run, whoever terminated its workflow wanted it ended.
    if ((await workflows.statusOf(id)) === 'TERMINATED') await commandExperiment(db, id, { name: 'cancel' });
    await workflows.wakeExperiment(id);
  }
}

/** Removes the sandboxes of runs that have ended or moved: its own, and those that a dead worker left on the same engine. */
async function reap({ db, config, worker: self, sandboxes, openRuns }: Household): Promise<void> {
  await openRuns.keepOnly(await runsOn(db, self));
  for (const backend of sandboxes.opened.values()) {
    // Listed first, so that a sandbox is never taken for an orphan because its run is newer than the list of runs.
    const [own, others] = [await backend.list(), await backend.listOthers()];
    const here = await runsOn(db, self);
    for (const { name, runId } of own) if (!here.has(runId)) await backend.remove(name);
    const living = (await livingWorkers(db)).map(({ name }) => name);
    for (const { worker, runId, remove } of others) {
      if (!living.includes(worker) && !(await runsOn(db, worker)).has(runId)) await remove();
    }
  }
  await freeSlotsOfTheGone(db, config.leaseSeconds);
  await forgetOldWorkers(db);
}

function repeat(
  chore: (household: Household) => Promise<void>,
  everyMs: number,
  household: Household,
): { now(): void; stop(): void } {
  let state: 'idle' | 'running' | 'wanted-again' | 'stopped' = 'idle';
  const now = async (): Promise<void> => {
    if (state === 'running') state = 'wanted-again';
    if (state !== 'idle') return;
    state = 'running';
    await chore(household).catch((error) => household.log.warn(`${chore.name}: ${messageOf(withoutQuery(error))}`));
    finish();
  };
  const finish = (): void => {
    if (state === 'stopped') return;
    const again = state === 'wanted-again';
    state = 'idle';
    if (again) void now();
  };
  const timer = setInterval(now, everyMs);
  void now();
  return {
    now,
    stop() {
      state = 'stopped';
      clearInterval(timer);
    },
  };
}
