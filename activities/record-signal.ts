import { InputError } from '../core/errors.ts';
import type { NewEvent } from '../core/events.ts';
import { parseInput } from '../core/parse.ts';
import { hasOpenSession, recipientOf, type SignalName, signalKey, signalSchemas } from '../core/signals.ts';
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
  const { log } = run;
  if (log.status.outcome) return;

  const effect = (): NewEvent => {
    const source = `the ${name} signal`;
    switch (name) {
      case 'pause': {
        const { afterTask } = parseInput(signalSchemas.pause, body ?? {}, source);
        return afterTask && hasOpenSession(log.status) ? { type: 'pause_requested' } : { type: 'paused', reason: null };
      }
      case 'resume':
        parseInput(signalSchemas.resume, body ?? {}, source);
        return { type: 'resumed' };
      case 'intervene': {
        const { message, subtask } = parseInput(signalSchemas.intervene, body, source);
        return { type: 'intervention', message: message.toWellFormed(), to: recipientOf(run, subtask) };
      }
    }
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
