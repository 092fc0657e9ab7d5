import { conclusionOf } from '../core/conclusion.ts';
import type { NewEvent, RunError } from '../core/events.ts';
import { mustRestart } from '../core/restart.ts';
import type { Score } from '../core/score.ts';
import { done, type Ending, hold, type RunRef, type Step } from '../core/steps.ts';
import type { StepContext } from './context.ts';
import { mayWork } from './places.ts';

/** Waits for a place, and gives the worker that it is on. */
export async function admit(context: StepContext): Promise<Step<string>> {
  return (await mayWork(context)) ? done(findWorker(context)) : hold;
}

export function findWorker({ run, worker }: StepContext): string {
  return run.log.status.worker ?? worker;
}

export async function recordFailure({ run }: StepContext, { error }: RunRef & { error: RunError }): Promise<void> {
  await run.log.append([{ type: 'failed', error }], { key: `failed/${error.source}` });
}

export async function restart({ run }: StepContext): Promise<void> {
  await run.log.append(() => (mustRestart(run) ? [{ type: 'restarted' }] : []));
}

export async function recordScore(
  { run: { log, task, definition }, placesChanged, experimentChanged }: StepContext,
  { cancelled }: Ending,
): Promise<Score | null> {
  const ending = (): NewEvent[] =>
    cancelled
      ? [{ type: 'ended', state: 'cancelled', checks: log.status.checks, score: null }]
      : [{ type: 'phase', phase: 'score' }, conclusionOf(task, log.status, log.events)];
  await log.append(ending, { key: 'end' });
  placesChanged();
  if (definition.experiment) experimentChanged(definition.experiment.id);
  return log.status.score;
}
