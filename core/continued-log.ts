import type { RunEvent, StoredEvent } from './events.ts';
import { workEvents } from './fork.ts';
import { isMeasured } from './score.ts';

/**
 * The start of a retry's log: all the sound work of the attempt before it, verdicts included. So a retry buys no turn
 * twice, and is no second chance for the agent. It is empty if that attempt had not begun.
 */
export function continuedLog(log: readonly StoredEvent[], run: string, now: Date): StoredEvent[] {
  const steered = log.findIndex(({ event }) => event.type === 'intervention');
  // A CLI writes an operator's message into its session before any reply has read it.
  const mayHoldMessage = (event: RunEvent, index: number): boolean =>
    steered !== -1 && index > steered && 'saved' in event;
  const end = log.findIndex(({ event }, index) => endsSoundWork(event) || mayHoldMessage(event, index));
  const kept = (end === -1 ? log : log.slice(0, end)).filter(({ event }) => isKept(event));
  if (!kept.some(({ event }) => event.type === 'session_started')) return [];
  const marker: StoredEvent = { key: null, event: { seq: 0, at: now.toISOString(), type: 'continued', run } };
  return [...kept, marker].map(({ key, event }, index) => ({ key, event: { ...event, seq: index + 1 } }));
}

function endsSoundWork(event: RunEvent): boolean {
  if (event.type === 'reply') return event.interventions.length > 0;
  return event.type === 'failed' || (event.type === 'phase' && event.phase === 'score');
}

function isKept(event: RunEvent): boolean {
  if (event.type === 'check' || event.type === 'snapshot_check') return isMeasured(event.check.status);
  return (
    event.type !== 'intervention' &&
    (workEvents.has(event.type) || ['collected', 'flagged', 'stack'].includes(event.type))
  );
}
