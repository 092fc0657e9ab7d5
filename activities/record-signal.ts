import { InputError } from '../core/errors.ts';
import type { NewEvent } from '../core/events.ts';
import { parseInput } from '../core/parse.ts';
import { type SignalName, signalKey, signalSchemas, whyNotSteerable } from '../core/signals.ts';
import type { RunRef } from '../core/steps.ts';
import type { StepContext } from './context.ts';

export interface ReceivedSignal extends RunRef {
  name: SignalName;
  id: string;
  /** Anyone who can reach Temporal can send anything. */
  body: unknown;
}

/** Puts a signal's effect in the log, where every step reads it. A bad signal is recorded and harms nothing. */
export async function recordSignal(
  { run, placesChanged }: StepContext,
  { name, id, body }: ReceivedSignal,
): Promise<void> {
  const { log, definition } = run;
  if (log.status.outcome) return;

  const effect = (): NewEvent => {
    if (name !== 'intervene') {
      parseInput(signalSchemas[name], body ?? {}, `the ${name} signal`);
      return name === 'pause' ? { type: 'paused', reason: null } : { type: 'resumed' };
    }
    const { message } = parseInput(signalSchemas.intervene, body, 'the intervene signal');
    const obstacle = whyNotSteerable(definition.spec, log.status);
    if (obstacle) throw new InputError(obstacle);
    return { type: 'intervention', message: message.toWellFormed() };
  };
  const effectOrRejection = (): NewEvent[] => {
    try {
      return [effect()];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return [{ type: 'signal_rejected', signal: name, reason: error.message }];
    }
  };
  await log.append(effectOrRejection, { key: signalKey(name, id) });
  placesChanged();
}
