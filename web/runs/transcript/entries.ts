import { toolCallsOf } from '../../../core/conversation.ts';
import type { EventOf, RunEvent } from '../../../core/events.ts';
import { describeEvent } from '../../../core/render/describe-event.ts';

/** A row of the transcript: an event, and for a reply all that became of it. */
export interface Entry {
  event: RunEvent;
  outcome?: EventOf<'results'>;
  changedFiles?: boolean;
  /** It is from before the run began again, so its number now means another turn. */
  isVoid?: boolean;
}

/** How the run was carried out, which matters only when something is wrong. */
const housekeeping = new Set<RunEvent['type']>([
  'admitted',
  'released',
  'phase',
  'sandbox_started',
  'session_started',
  'tool_running',
  'snapshot_check',
]);

function isHousekeeping(event: RunEvent): boolean {
  if (event.type === 'queued') return !event.reason;
  if (event.type === 'planned') return !event.plan;
  if (event.type === 'prepared') return !event.setup;
  return housekeeping.has(event.type);
}

export function entriesOf(events: readonly RunEvent[]): Entry[] {
  const entries: Entry[] = [];
  const turns = new Map<number, Entry>();
  const tips = new Map<string, string>();
  for (const event of events) {
    const entry: Entry = { event };
    if (event.type === 'restarted') for (const turn of turns.values()) turn.isVoid = true;
    if (event.type === 'reply') turns.set(event.runTurn, entry);
    if (event.type === 'results') {
      const changedFiles = tips.get(event.session) !== event.snapshot;
      Object.assign(turns.get(event.runTurn) ?? {}, { outcome: event, changedFiles });
    } else {
      entries.push(entry);
    }
    if (event.type === 'session_started' || event.type === 'results' || event.type === 'exited')
      tips.set(event.session, event.snapshot);
  }
  return entries;
}

export interface Filter {
  session?: string;
  search?: string;
  withHousekeeping: boolean;
}

export function matching(entries: readonly Entry[], { session, search, withHousekeeping }: Filter): Entry[] {
  return entries.filter(({ event, outcome }) => {
    if (!withHousekeeping && isHousekeeping(event)) return false;
    if (session && !isOfSession(event, session)) return false;
    return !search || textsOf(event, outcome).some((text) => text.toLowerCase().includes(search.toLowerCase()));
  });
}

function isOfSession(event: RunEvent, session: string): boolean {
  return event.type === 'intervention'
    ? (event.to ?? session) === session
    : 'session' in event && event.session === session;
}

function textsOf(event: RunEvent, outcome: Entry['outcome']): string[] {
  if (event.type === 'session_assigned') return [event.session, event.instruction];
  if (event.type !== 'reply') return [describeEvent(event), 'output' in event ? event.output : ''];
  return [
    ...event.parts.map((part) => (part.type === 'tool-call' ? part.name : part.text)),
    ...toolCallsOf(event.parts).flatMap(({ input }) =>
      Object.values(input).map((value) => (typeof value === 'string' ? value : JSON.stringify(value))),
    ),
    ...(outcome?.results.map(({ text, original }) => original ?? text) ?? []),
  ];
}
