import { estimateTokens } from '../core/compaction/size.ts';
import type { Reply } from '../core/conversation.ts';
import { meter } from '../core/meter.ts';
import type { Prices } from '../core/pricing.ts';
import type { ModelProvenance } from '../core/run.ts';
import { hold, type Step } from '../core/steps.ts';
import { type Stop, secondsLeft } from '../core/stopping.ts';
import type { Metering } from '../core/usage.ts';
import { awakeMs, DeadlineError, withDeadline } from './awake-clock.ts';
import { FatalError, type StepContext } from './context.ts';
import { isPastCap, pauseForProvider } from './experiments/membership.ts';
import { askModel, type ModelFailure, type ModelRequest } from './models/ask-model.ts';
import { mayWork } from './places.ts';
import { retryLater } from './setbacks.ts';

/** The session must stop, or the step must be taken again later. */
export type NoReply = { kind: 'stop'; stop: Stop & { seconds?: number } } | { kind: 'later'; step: Step<never> };

export type ModelCall =
  { kind: 'reply'; reply: Reply; metering: Metering } | { kind: 'failure'; failure: ModelFailure } | NoReply;

export interface Request extends Pick<ModelRequest, 'messages' | 'tools' | 'sampling' | 'dropped' | 'seed'> {
  /** Whose working time it spends. */
  session: string;
  /** Stands in for the input tokens if the provider counts none. */
  likelyTokens?: number;
}

/**
 * Does `work` in one of the slots of the model's provider. A pause or a stop ends the wait for the slot. Read the log inside
 * `work`, since the wait may be long.
 */
export async function withModel<T>(
  context: StepContext,
  { provider: key, model, prices }: ModelProvenance,
  work: (ask: (request: Request) => Promise<ModelCall>) => Promise<T>,
): Promise<T | NoReply> {
  const { run, providers, slots, signal } = context;
  if (key === null || model === null) throw new FatalError('provider', 'the run has no model');
  const stillWanted = async (): Promise<boolean> => {
    await run.log.refresh();
    return !run.status.pause && !context.isWindingDown();
  };
  do {
    const { provider, apiKey } = await providers.get(key);
    const ask = async (request: Request): Promise<ModelCall> =>
      (await isPastCap(context))
        ? { kind: 'later', step: { status: 'retry', seconds: 5 } }
        : callModel(context, { provider, model, apiKey }, prices, request);
    const result = await slots.use(provider, { signal, stillWanted }, () => work(ask));
    if (result) return result;
    if (context.isWindingDown()) return { kind: 'later', step: { status: 'retry', seconds: 1 } };
  } while (await mayWork(context));
  return { kind: 'later', step: hold };
}

/** One metered request, within what is left of the session's working time. */
async function callModel(
  { run, signal }: StepContext,
  endpoint: ModelRequest['endpoint'],
  prices: Prices | null,
  { session, likelyTokens, ...request }: Request,
): Promise<ModelCall> {
  const { seed = run.definition.spec.seed } = request;
  const deadline = { ms: secondsLeft(run, session) * 1000, what: 'the model call', signal };
  const start = awakeMs();
  const elapsed = (): number => Math.ceil(awakeMs() - start) / 1000;
  try {
    const outcome = await withDeadline(deadline, (signal) => askModel({ ...request, endpoint, seed, signal }));
    if (outcome.kind === 'failure') return outcome;
    const { reply } = outcome;
    const likely = likelyTokens ?? estimateTokens(request.messages, request.tools);
    return { kind: 'reply', reply, metering: { ...meter(reply, prices, likely), seconds: elapsed() } };
  } catch (error) {
    if (!(error instanceof DeadlineError)) throw error;
    const detail = 'the budget of working time ran out during a model call';
    return { kind: 'stop', stop: { stopReason: 'seconds', detail, seconds: elapsed() } };
  }
}

/** Answers the failure of a call that the session cannot go on without. */
export async function answerFailure(
  context: StepContext,
  { kind, message, retryAfterSeconds }: ModelFailure,
): Promise<NoReply> {
  const { status, definition } = context.run;
  switch (kind) {
    case 'context':
      return { kind: 'stop', stop: { stopReason: 'context', detail: message } };
    case 'throttled':
    case 'unreachable':
    case 'transient': {
      const cause = kind === 'transient' ? 'fault' : kind;
      return { kind: 'later', step: await retryLater(context, 'provider', { cause, message, retryAfterSeconds }) };
    }
    case 'auth':
    case 'quota':
      if (status.usage.turns === 0 && !definition.experiment) throw new FatalError('provider', message);
      // The user can mend these, and the turns so far, or the experiment's other runs, have been paid for.
      await pauseForProvider(context, message);
      return { kind: 'later', step: hold };
    case 'rejected':
      throw new FatalError('provider', message);
  }
}
