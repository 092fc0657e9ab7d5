import type { NewEvent } from '../../core/events.ts';
import { reachedCap } from '../../core/experiments/caps.ts';
import { spentBy } from '../../db/cells.ts';
import type { Database } from '../../db/database.ts';
import { commandExperiment, getExperiment } from '../../db/experiments.ts';
import type { StepContext } from '../context.ts';

/** What belonging to an experiment means to a run. */

/** The gate before each model call, so that a cap is passed only by the calls that were in flight. */
export async function isPastCap({ db, run, experimentChanged }: StepContext): Promise<boolean> {
  const { experiment } = run.definition;
  if (!experiment) return false;
  const record = await getExperiment(db, experiment.id);
  const { budget } = record.design;
  if (Object.keys(budget).length === 0) return false;
  const isPast = reachedCap(budget, await spentBy(db, record)) !== null;
  if (isPast) experimentChanged(experiment.id);
  return isPast;
}

/** Pauses the run, and with it its experiment, whose other runs would meet the same refusal. */
export async function pauseForProvider({ run, experimentChanged }: StepContext, reason: string): Promise<void> {
  const { log } = run;
  const { experiment } = run.definition;
  const paused: NewEvent = { type: 'paused', reason, ...(experiment && { withExperiment: true }) };
  const pauseExperiment = async (tx: Database): Promise<void> => {
    if (experiment) await commandExperiment(tx, experiment.id, { name: 'pause', pause: { by: 'provider', reason } });
  };
  await log.append(() => (log.status.pause?.reason ? [] : [paused]), { alongside: pauseExperiment });
  if (experiment) experimentChanged(experiment.id);
}

/** Pauses or resumes the run as its experiment is. A pause of the run's own is left alone. */
export async function alignWithExperiment({ db, run, placesChanged }: StepContext): Promise<void> {
  const { log } = run;
  const { experiment } = run.definition;
  if (!experiment || log.status.outcome) return;
  const { pause } = (await getExperiment(db, experiment.id)).status;
  const paused: NewEvent = { type: 'paused', reason: `experiment ${experiment.id} is paused`, withExperiment: true };
  await log.append(() => {
    if (pause) return log.status.pause ? [] : [paused];
    return log.status.pause?.withExperiment ? [{ type: 'resumed' }] : [];
  });
  placesChanged();
}
