import type { NewEvent } from '../core/events.ts';
import type { Database } from '../db/database.ts';
import { nextInLine } from '../db/workers.ts';
import type { StepContext } from './context.ts';

class NoPlaceError extends Error {}

/** The gate before any new work. A paused run gives up its place here; any other takes one, or joins the line. */
export async function mayWork(context: StepContext): Promise<boolean> {
  const { log } = context.run;
  if (!log.status.pause && log.status.place !== 'held') await takePlace(context);
  if (log.status.pause) await giveUpPlace(context, () => log.status.pause !== null);
  return !log.status.pause && log.status.place === 'held';
}

async function takePlace({ run: { id, log }, worker: here, placesChanged }: StepContext): Promise<void> {
  const worker = log.status.worker ?? here;
  const unlessPaused = (event: NewEvent): NewEvent[] => (log.status.pause ? [] : [event]);
  const checkTheLine = async (tx: Database): Promise<void> => {
    if (!(await nextInLine(tx, worker, id)).includes(id)) throw new NoPlaceError();
  };
  try {
    await log.append(() => unlessPaused({ type: 'admitted', worker }), { alongside: checkTheLine });
  } catch (error) {
    if (!(error instanceof NoPlaceError)) throw error;
    await log.append(() => (log.status.place === 'wanted' ? [] : unlessPaused({ type: 'queued' })));
    placesChanged();
  }
}

/** `stillIdle` is asked against the very log that the release is added to, so a resume cannot slip in between. */
export async function giveUpPlace({ run, placesChanged }: StepContext, stillIdle = () => true): Promise<void> {
  const { log } = run;
  if (!(await log.append(() => (log.status.place === 'held' && stillIdle() ? [{ type: 'released' }] : [])))) return;
  placesChanged();
  await run.letGo();
}
