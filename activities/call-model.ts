import type { Message, Reply } from '../core/conversation.ts';
import { costOf, type Prices } from '../core/pricing.ts';
import { hold } from '../core/steps.ts';
import { estimateTokens, secondsLeft } from '../core/stopping.ts';
import type { Decision } from './agents/agent.ts';
import { awakeMs, DeadlineError, withDeadline } from './awake-clock.ts';
import { FatalError, type StepContext } from './context.ts';
import { askModel, type Endpoint, type ModelFailure, type ModelRequest } from './models/ask-model.ts';
import { giveUpPlace, mayWork } from './places.ts';
import { retryLater } from './setbacks.ts';

type NoReply = Exclude<Decision, { kind: 'reply' }>;

interface Metering {
  seconds: number;
  usd: number | null;
  charged: { tokens: number; usd: number };
}

/** Does `work` with the run's model, in one of its provider's slots. A pause ends the wait for the slot. */
export async function withProvider(
  context: StepContext,
  work: (endpoint: Endpoint) => Promise<Decision>,
): Promise<Decision> {
  const { run, providers, slots, signal } = context;
  const { provider: key, model } = run.definition.provenance;
  if (key === null || model === null) throw new FatalError('provider', 'the run has no model');
  const { provider, apiKey } = await providers.get(key);
  const stillWanted = async (): Promise<boolean> => {
    await run.log.refresh();
    return !run.log.status.pause;
  };
  const decision = await slots.use(provider, { signal, stillWanted }, () => work({ provider, model, apiKey }));
  if (decision) return decision;
  return (await mayWork(context)) ? withProvider(context, work) : { kind: 'later', step: hold };
}

/** One metered request, within what is left of the run's working time. */
export async function callModel(
  context: StepContext,
  request: Pick<ModelRequest, 'endpoint' | 'messages' | 'tools'>,
): Promise<{ kind: 'reply'; reply: Reply & Metering } | NoReply> {
  const { definition, log } = context.run;
  const { budget, sampling, seed } = definition.spec;
  const deadline = { ms: secondsLeft(budget, log.status) * 1000, what: 'the model call', signal: context.signal };
  const start = awakeMs();
  const elapsed = (): number => Math.ceil(awakeMs() - start) / 1000;
  try {
    const outcome = await withDeadline(deadline, (signal) => askModel({ ...request, sampling, seed, signal }));
    if (outcome.kind === 'failure') return await answerFailure(context, outcome.failure);
    const { reply } = outcome;
    const cost = meter(request.messages, reply, definition.provenance.prices);
    return { kind: 'reply', reply: { ...reply, ...cost, seconds: elapsed() } };
  } catch (error) {
    if (!(error instanceof DeadlineError)) throw error;
    const detail = `the budget of ${budget.seconds} seconds of working time ran out during a model call`;
    return { kind: 'stop', stop: { stopReason: 'seconds', detail, seconds: elapsed() } };
  }
}

/** A reply without usage has an unknown cost, but is charged an estimate, or it would escape every limit. */
function meter(messages: readonly Message[], reply: Reply, prices: Prices | null): Omit<Metering, 'seconds'> {
  const usage = reply.usage ?? {
    inputTokens: estimateTokens(messages),
    cachedTokens: 0,
    cacheWriteTokens: 0,
    outputTokens: estimateTokens([{ role: 'assistant', parts: reply.parts }]),
  };
  const charged = { tokens: usage.inputTokens + usage.outputTokens, usd: costOf(usage, prices) ?? 0 };
  return { usd: costOf(reply.usage, prices), charged };
}

async function answerFailure(
  context: StepContext,
  { kind, message, retryAfterSeconds }: ModelFailure,
): Promise<NoReply> {
  const { log } = context.run;
  switch (kind) {
    case 'context':
      return { kind: 'stop', stop: { stopReason: 'context', detail: message } };
    case 'throttled':
    case 'unreachable':
    case 'transient': {
      const cause = kind === 'transient' ? 'fault' : kind;
      const step = await retryLater(context, 'provider', { cause, message, retryAfterSeconds });
      // A server that is down may stay down for hours, and must not keep other providers' runs waiting.
      if (cause === 'unreachable') await giveUpPlace(context);
      return { kind: 'later', step };
    }
    case 'auth':
    case 'quota':
      if (log.status.usage.turns === 0) throw new FatalError('provider', message);
      // The user can mend these, and the turns so far have been paid for.
      await log.append([{ type: 'paused', reason: message }]);
      await giveUpPlace(context, () => log.status.pause !== null);
      return { kind: 'later', step: hold };
    case 'rejected':
      throw new FatalError('provider', message);
  }
}
