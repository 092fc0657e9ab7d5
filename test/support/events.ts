import type { NewEvent, RunEvent } from '../../core/events.ts';
import { applyEvent, initialStatus, type RunStatus } from '../../core/run-status.ts';

type Fields<Type extends RunEvent['type']> = Omit<NewEvent<Type>, 'type'>;

/** The fields that a test need not state. A field that is added to an event gets its value here, once. */
const usual = {
  queued: {},
  admitted: { worker: 'worker' },
  released: {},
  paused: { reason: null },
  resumed: {},
  intervention: { message: 'hello', to: null },
  waiting: { step: 'step', cause: 'fault', message: 'it broke', seconds: 1 },
  sandbox_started: { sandbox: 'main', generation: 1 },
  session_assigned: {
    session: 'main',
    kind: 'main',
    subtask: null,
    rescues: null,
    wave: 1,
    sandbox: 'main',
    branch: false,
    budget: {},
    from: null,
    instruction: 'Do it.',
  },
  session_started: { session: 'main', system: null, snapshot: 'start' },
  session_ended: { session: 'main', stopReason: 'done', detail: '' },
  check: { check: { id: 'check', weight: 1, earned: 1, status: 'PASS', detail: '' }, output: '' },
  failed: { error: { source: 'sandbox', message: 'it broke' } },
  ended: { state: 'finished', checks: [], score: null },
} satisfies { [Type in RunEvent['type']]?: Fields<Type> };

export function event<Type extends keyof typeof usual>(type: Type, fields: Partial<Fields<Type>> = {}): NewEvent {
  return { type, ...usual[type], ...fields } as NewEvent;
}

/** Numbers the events and adds them up, as a run's log does. */
export function logOf(...unstamped: NewEvent[]): { events: RunEvent[]; status: RunStatus } {
  const events = unstamped.map((fields, index) => ({ seq: index + 1, at: '2025-01-01T00:00:00.000Z', ...fields }));
  return { events, status: events.reduce(applyEvent, initialStatus) };
}
