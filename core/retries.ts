import { eventsOfType, type NewEvent, type RunEvent, type WaitCause } from './events.ts';

/** How often a step may hit a fault before the run gives up on it. */
export const faultAttempts = 8;

const longestBackOffSeconds = 15;

export interface Setback {
  /** Names the step, so that its earlier setbacks can be counted. */
  step: string;
  cause: WaitCause;
  message: string;
  retryAfterSeconds?: number | null;
  /** For a step that the run can do without. By default only faults are bounded. */
  attempts?: number;
}

/** The wait that answers a setback, or null when the step has had all its attempts. The log is the only counter. */
export function waitAfter(events: readonly RunEvent[], setback: Setback): NewEvent<'waiting'> | null {
  const { step, cause, message, retryAfterSeconds } = setback;
  const { attempts = cause === 'fault' ? faultAttempts : Number.POSITIVE_INFINITY } = setback;
  const earlier = eventsOfType(events, 'waiting').filter((wait) => wait.step === step && wait.cause === cause).length;
  if (earlier + 1 >= attempts) return null;
  const backOff = Math.min(2 ** earlier, longestBackOffSeconds);
  // A provider that keeps saying "retry after 0" must not be asked in a tight loop.
  const seconds = typeof retryAfterSeconds === 'number' ? Math.max(retryAfterSeconds, 0.2) : backOff;
  return { type: 'waiting', step, cause, message, seconds };
}
