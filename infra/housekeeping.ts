import type { Logger } from 'pino';
import type { ProviderSlots } from '../activities/models/provider-slots.ts';
import type { RunWorkflows } from '../api/run-workflows.ts';
import { mendSchedules } from '../api/schedule-mend.ts';
import type { ScheduleTimers } from '../api/schedule-timers.ts';
import { messageOf } from '../core/errors.ts';
import { type Database, withoutQuery } from '../db/database.ts';
import { commandExperiment, experimentIds } from '../db/experiments.ts';
import { getRun, unfinishedRunIds } from '../db/runs.ts';
import { nextInLine, renewLease } from '../db/workers.ts';
import type { Sandboxes } from './sandboxes.ts';

export interface Household {
  db: Database;
  worker: string;
  places: number;
  workflows: RunWorkflows;
  timers: ScheduleTimers;
  sandboxes: Sandboxes;
  slots: ProviderSlots;
  log: Logger;
}

export interface Housekeeping {
  /** Fills free places now, without waiting for the next round. */
  placesChanged(): void;
  stop(): void;
}

/** A worker's chores. Each works from the database alone and can be repeated, so a crash in one loses nothing. */
export async function startHousekeeping(household: Household): Promise<Housekeeping> {
  await renew(household);
  const chores = [
    repeat(wakeNextInLine, 2000, household),
    repeat(renew, 10_000, household),
    repeat(reconcile, 30_000, household),
    repeat(reconcileExperiments, 30_000, household),
    repeat(mendSchedules, 30_000, household),
    repeat(reap, 30_000, household),
  ] as const;
  return {
    placesChanged: chores[0].now,
    stop() {
      for (const chore of chores) chore.stop();
    },
  };
}

async function renew({ db, worker, places, slots }: Household): Promise<void> {
  await renewLease(db, worker, places);
  await slots.freeUnused();
}

/** Runs that wait for a place do not poll, so a long line costs nothing. */
async function wakeNextInLine({ db, worker, workflows }: Household): Promise<void> {
  for (const runId of await nextInLine(db, worker)) await workflows.signal(runId, 'wake');
}

/** Gives a workflow to each unfinished run that has none. It goes on from the run's log, so no turn is lost. */
async function reconcile({ db, workflows, log }: Household): Promise<void> {
  for (const runId of await unfinishedRunIds(db)) {
    const status = await workflows.statusOf(runId);
    if (status === 'RUNNING' || (await getRun(db, runId)).status.outcome) continue;
    log.warn({ runId, status }, 'starting a workflow for a run that has none');
    await workflows.start(runId);
    // Whoever terminated it wanted the run ended, and cancelling is what removes its sandboxes.
    if (status === 'TERMINATED' || status === 'CANCELLED') await workflows.cancel(runId);
  }
}

async function reconcileExperiments({ db, workflows }: Household): Promise<void> {
  for (const id of await experimentIds(db, ['running', 'paused'])) {
    // As with a run, whoever terminated its workflow wanted it ended.
    if ((await workflows.statusOf(id)) === 'TERMINATED') await commandExperiment(db, id, { name: 'cancel' });
    await workflows.wakeExperiment(id);
  }
}

/** Removes the sandboxes of runs that ended while their engine was not answering. */
async function reap({ db, sandboxes }: Household): Promise<void> {
  for (const backend of sandboxes.opened.values()) {
    // Listed first, so that a sandbox is never taken for an orphan because its run is newer than the list of runs.
    const found = await backend.list();
    const unfinished = new Set(await unfinishedRunIds(db));
    for (const { name, runId } of found) if (!unfinished.has(runId)) await backend.remove(name);
  }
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
