import type { NewEvent } from '../core/events.ts';
import type { RunStatus } from '../core/run-status.ts';
import { hasOpenSession } from '../core/signals.ts';
import { obstacleTo } from '../core/workers.ts';
import type { Database } from '../db/database.ts';
import { livingWorkers, lockPlaces, nextInLine, strandedRuns } from '../db/workers.ts';
import type { StepContext } from './context.ts';

class NoPlaceError extends Error {
  constructor(readonly elsewhere: string | undefined) {
    super();
  }
}

class NotStrandedError extends Error {}

/** The gate before any new work: it is shut to a paused run, and any other takes a place or joins the line. */
export async function mayWork(context: StepContext): Promise<boolean> {
  const { log } = context.run;
  const isTimeToPause = (): boolean => log.status.pauseAfterTask && !log.status.pause && !hasOpenSession(log.status);
  await log.append(() => (isTimeToPause() ? [{ type: 'paused', reason: null }] : []));
  if (!log.status.pause && log.status.place !== 'held') await takePlace(context);
  return !log.status.pause && log.status.place === 'held';
}

/** A parked run knocks at its provider's door without a place, and takes one again once it has an answer. */
export async function mayAsk(context: StepContext): Promise<boolean> {
  const { status } = context.run;
  return (isParked(status) && !status.pause) || mayWork(context);
}

async function takePlace({ db, run: { id, log }, placesChanged }: StepContext): Promise<void> {
  const unlessSettled = (event: NewEvent): NewEvent[] =>
    log.status.pause || log.status.place === 'held' ? [] : [event];
  const take = (worker: string): Promise<unknown> => {
    const provided = async (tx: Database): Promise<void> => {
      await lockPlaces(tx);
      const seat = (await nextInLine(tx, id)).get(id);
      if (seat !== worker) throw new NoPlaceError(seat);
    };
    return log.append(() => unlessSettled({ type: 'admitted', worker }), { provided });
  };
  for (let worker = log.status.worker ?? (await nextInLine(db, id)).get(id); worker !== undefined; ) {
    try {
      return void (await take(worker));
    } catch (error) {
      if (!(error instanceof NoPlaceError)) throw error;
      worker = error.elsewhere;
    }
  }
  const reason = obstacleTo(log.status, await livingWorkers(db)) ?? undefined;
  await log.append(() => (log.status.place === 'wanted' ? [] : unlessSettled({ type: 'queued', reason })));
  placesChanged();
}

/** Takes the run off a worker that is gone, and says whether it is now on none. */
export async function relocate({ run: { id, log } }: StepContext): Promise<boolean> {
  const provided = async (tx: Database): Promise<void> => {
    if ((await strandedRuns(tx, id)).length === 0) throw new NotStrandedError();
  };
  const move = (): NewEvent[] => (log.status.worker ? [{ type: 'moved', from: log.status.worker }] : []);
  await log.append(move, { provided }).catch((error) => {
    if (!(error instanceof NotStrandedError)) throw error;
  });
  return log.status.worker === null;
}

/** Gives up the place of a run that is paused or parked. Call it only while none of the run's steps is at work. */
export async function freeIdlePlace({ run, placesChanged }: StepContext): Promise<void> {
  const { log } = run;
  // Asked against the very log that the release is added to, so that a resume cannot slip in between.
  const isIdle = (): boolean => log.status.place === 'held' && (log.status.pause !== null || isParked(log.status));
  if (!isIdle() || !(await log.append(() => (isIdle() ? [{ type: 'released' }] : [])))) return;
  placesChanged();
  await run.letGo();
}

/** A server that is down may stay down for hours, and must not keep other providers' runs waiting. */
function isParked({ waiting }: RunStatus): boolean {
  return waiting?.cause === 'unreachable';
}
