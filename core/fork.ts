import { z } from 'zod';
import type { ReplyPart } from './conversation.ts';
import { InputError } from './errors.ts';
import { type EventOf, eventsOfType, type NewEvent, type RunEvent, type StoredEvent } from './events.ts';
import { abandonedTurns, resultEvents } from './gateway/turns.ts';
import { sessionOf } from './session.ts';
import { messageSchema } from './signals.ts';

export const forkRequestSchema = z.strictObject({
  turn: z.int().nonnegative().describe('The last turn to keep, counted over all sessions; 0 keeps none'),
  model: z.string().min(1).optional().describe("The parent's by default"),
  message: messageSchema.optional(),
});
export type ForkRequest = z.infer<typeof forkRequestSchema>;

/** The work itself. The rest says how the parent was carried out, and a fork has places and sandboxes of its own. */
export const workEvents = new Set<RunEvent['type']>([
  'following',
  'inherited',
  'phase',
  'planned',
  'session_assigned',
  'session_started',
  'intervention',
  'reply',
  'results',
  'launched',
  'exited',
  'checkpoint',
  'lesson',
  'compacted',
  'session_ended',
  'merged',
  'smoke',
]);

type Point = EventOf<'results' | 'session_started'>;

export interface Fork extends Pick<ForkRequest, 'turn' | 'message'> {
  parent: string;
  changesModel: boolean;
  now: Date;
}

/**
 * The start of a fork's log: its parent's, as far as the end of a turn. Every step of a run first looks for its result
 * in the log, so the fork's workflow passes over these and goes on from there.
 */
export function forkLog(
  log: readonly StoredEvent[],
  { parent, turn, message, changesModel, now }: Fork,
): StoredEvent[] {
  const events = log.map(({ event }) => event);
  const complete = completeTurns(events);
  const point = eventsOfType(events, turn === 0 ? 'session_started' : 'results').find(
    (event) => !('runTurn' in event) || event.runTurn === turn,
  );
  if (!point || turn > complete) {
    const turns = `${complete} complete ${complete === 1 ? 'turn' : 'turns'}`;
    throw new InputError(`run ${parent} has ${turns}, so it cannot be forked after turn ${turn}`);
  }

  const conversationOf = conversations(events);
  const isExternal = events.some(({ type }) => type === 'launched');
  const kept = (isExternal ? throughCommit(log, point) : throughTurn(log, turn, point, conversationOf)).filter(
    // An agent that had just finished must go on if it is to read the message.
    ({ event }) => !(message && event.type === 'session_ended' && event.session === point.session),
  );
  const read = new Set(kept.flatMap(({ event }) => (event.type === 'reply' ? event.interventions : [])));
  const copied = kept.filter(({ event }) => event.type !== 'intervention' || read.has(event.seq));
  const newSeq = new Map(copied.map(({ event }, index) => [event.seq, index + 1]));
  const entries = copied.map(({ key, event }, index): StoredEvent => {
    if (event.type !== 'reply') return { key, event: { ...event, seq: index + 1 } };
    const interventions = event.interventions.flatMap((seq) => newSeq.get(seq) ?? []);
    const parts = changesModel ? portable(event.parts) : event.parts;
    return { key, event: { ...event, seq: index + 1, interventions, parts } };
  });

  const own: NewEvent[] = [
    ...(isExternal && changesModel ? closeOpenTurns(entries, point) : []),
    { type: 'forked', run: parent, turn },
  ];
  if (message) own.push({ type: 'intervention', message, to: turn === 0 ? null : conversationOf(point.session) });
  for (const event of own)
    entries.push({ key: null, event: { seq: entries.length + 1, at: now.toISOString(), ...event } });
  return entries;
}

/** In a parallel wave, a turn's results may come after those of later turns. */
function completeTurns(events: readonly RunEvent[]): number {
  const done = new Set(eventsOfType(events, 'results').map(({ runTurn }) => runTurn));
  let turns = 0;
  while (done.has(turns + 1)) turns += 1;
  return turns;
}

/** A session and its rescue are one conversation, which goes by the name of the first. */
function conversations(events: readonly RunEvent[]): (session: string) => string {
  const rescued = new Map(eventsOfType(events, 'session_assigned').map(({ session, rescues }) => [session, rescues]));
  return (session) => rescued.get(session) ?? session;
}

/** All of the turns up to `turn`, and nothing of a later one, however the sessions of a wave are interleaved. */
function throughTurn(
  log: readonly StoredEvent[],
  turn: number,
  point: Point,
  conversationOf: (session: string) => string,
): StoredEvent[] {
  const last = log.findLast(({ event }) => event.type === 'results' && event.runTurn <= turn)?.event ?? point;
  const endOfPoint = endOfCommit(log, point);
  const closed = new Set<string>();
  let isKept = true;
  return log.slice(0, endOfCommit(log, last)).filter(({ key, event }) => {
    if (event.seq > endOfPoint) closed.add(conversationOf(point.session));
    if (event.type === 'reply' && event.runTurn > turn) closed.add(conversationOf(event.session));
    // A change of phase names no session, and stays or goes with the rescue that it was committed with.
    if (event.type === 'phase' && key === null) return isKept;
    isKept = workEvents.has(event.type) && !('session' in event && closed.has(conversationOf(event.session ?? '')));
    return isKept;
  });
}

/**
 * An external agent can go on only from a snapshot and a saved session as they were taken together. So a turn keeps
 * those that began during it, such as its subagent's.
 */
function throughCommit(log: readonly StoredEvent[], point: Point): StoredEvent[] {
  return log
    .slice(0, endOfCommit(log, point))
    .filter(({ event: { type, seq } }) => workEvents.has(type) && !(type === 'launched' && seq > point.seq));
}

/** The gateway would otherwise give the new model's agent a reply of the old model's. */
function closeOpenTurns(log: readonly StoredEvent[], { session: id, snapshot }: Point): NewEvent[] {
  const session = sessionOf(
    log.map(({ event }) => event),
    id,
  );
  return resultEvents(abandonedTurns(session), { snapshot }, 0);
}

function endOfCommit(log: readonly StoredEvent[], { seq }: RunEvent): number {
  const next = log.slice(seq).findIndex(({ key }) => key !== null);
  return next === -1 ? log.length : seq + next;
}

/** A provider refuses reasoning and signatures that another model made. */
function portable(parts: readonly ReplyPart[]): ReplyPart[] {
  return parts.filter(({ type }) => type !== 'reasoning').map(({ opaque: _, ...part }) => part);
}
