import { ApplicationFailure } from '@temporalio/activity';
import { InputError, messageOf, UnavailableError } from '../core/errors.ts';
import type { RunError } from '../core/events.ts';
import { faultAttempts, type Setback, waitAfter } from '../core/retries.ts';
import type { Step } from '../core/steps.ts';
import { isOutage, withoutQuery } from '../db/database.ts';
import { RunEndedError, RunMovedError } from '../db/run-log.ts';
import { FatalError, RestartError, type StepContext } from './context.ts';

/*
 * Who tries again, and how often:
 *
 *   a dead worker, a database outage    Temporal's retry policy; nothing is counted against the run
 *   a throttled or unreachable provider the workflow, without limit
 *   a silent engine, once turns are paid the workflow, without limit
 *   any other fault                     the workflow, `faultAttempts` times
 *   a FatalError                        nobody
 */

const longestMessage = 2000;

/** Records a setback and says when to try again, or throws if the step has had its attempts. */
export async function retryLater(
  { run: { log }, step }: StepContext,
  source: RunError['source'],
  setback: Omit<Setback, 'step'>,
): Promise<Step<never>> {
  const wait = waitAfter(log.events, { ...setback, step });
  if (!wait) throw new FatalError(source, `${setback.message} (tried ${faultAttempts} times)`);
  await log.append([wait]);
  return { status: 'retry', seconds: wait.seconds };
}

/** Answers whatever a step threw. */
export function recover(context: StepContext, source: RunError['source'], error: unknown): Promise<Step<never>> {
  const isFinal = [FatalError, RestartError, RunEndedError, RunMovedError].some((type) => error instanceof type);
  if (context.signal.aborted || isOutage(error) || isFinal) throw error;
  if (error instanceof InputError) throw new FatalError('task', error.message);
  const { phase, turn } = context.run.status;
  const cause = error instanceof UnavailableError && phase !== 'oracle' && turn > 0 ? 'engine' : 'fault';
  return retryLater(context, source, { cause, message: briefly(error) });
}

/** The failure that Temporal gets. It enters the history, so it is short and quotes no query. */
export function toFailure(error: unknown): ApplicationFailure {
  const message = briefly(error);
  if (error instanceof FatalError) return ApplicationFailure.nonRetryable(message, error.name, error.source);
  if (error instanceof RestartError) return ApplicationFailure.nonRetryable(message, error.name);
  return ApplicationFailure.create({ message, nonRetryable: error instanceof RunEndedError });
}

function briefly(error: unknown): string {
  return messageOf(withoutQuery(error)).slice(0, longestMessage).toWellFormed();
}
