import type { Message } from './conversation.ts';
import { type EventOf, eventsOfType, type RunEvent } from './events.ts';

export interface Turn {
  reply: EventOf<'reply'>;
  /** Absent until the turn's calls and its snapshot are committed. */
  outcome?: EventOf<'results'>;
}

/** One session's part of a run's log. */
export interface Session {
  opening: EventOf<'session_started'> | null;
  turns: Turn[];
  /** Every intervention of the run, by seq. */
  interventions: Map<number, string>;
  /** The seq of each intervention that no turn has seen yet. */
  unread: number[];
  snapshot: string | null;
  /** Whether the session is over, because the agent stopped or because infrastructure failed. */
  ended: boolean;
}

export function sessionOf(events: readonly RunEvent[], id: string): Session {
  const session: Session = {
    opening: null,
    turns: [],
    interventions: new Map(),
    unread: [],
    snapshot: null,
    ended: false,
  };
  for (const event of events) {
    if (event.type === 'failed') session.ended = true;
    if (event.type === 'intervention') {
      session.interventions.set(event.seq, event.message);
      session.unread.push(event.seq);
    }
    if (event.type === 'reply' && event.interventions.length > 0) {
      session.unread = session.unread.filter((seq) => !event.interventions.includes(seq));
    }
    if (!('session' in event) || event.session !== id) continue;
    if (event.type === 'session_started') session.opening = event;
    if (event.type === 'reply') session.turns.push({ reply: event });
    if (event.type === 'results') {
      const turn = session.turns[event.turn - 1];
      if (turn) turn.outcome = event;
    }
    if (event.type === 'session_started' || event.type === 'results') session.snapshot = event.snapshot;
    if (event.type === 'session_ended') session.ended = true;
  }
  return session;
}

/** What the model is sent next. An intervention stays where a turn first saw it, so the prefix never changes. */
export function transcriptOf({ opening, turns, interventions, unread }: Session): Message[] {
  const messages: Message[] = [];
  const steer = (seqs: number[]): void => {
    for (const seq of seqs) messages.push({ role: 'user', text: interventions.get(seq) ?? '' });
  };
  if (opening?.system) messages.push({ role: 'system', text: opening.system });
  if (opening) messages.push({ role: 'user', text: opening.instruction });
  for (const { reply, outcome } of turns) {
    steer(reply.interventions);
    messages.push({ role: 'assistant', parts: reply.parts });
    if (outcome?.results.length) messages.push({ role: 'tool', results: outcome.results });
    if (outcome?.reminder) messages.push({ role: 'user', text: outcome.reminder });
  }
  steer(unread);
  return messages;
}

export interface SandboxHistory {
  /** The number of the newest sandbox; 0 before the first. */
  generation: number;
  /** Whether the log knows of nothing wrong with the newest one. */
  standing: boolean;
  losses: EventOf<'sandbox_lost'>[];
}

/** The sandboxes of a session, or with null those of grading. */
export function sandboxHistoryOf(events: readonly RunEvent[], session: string | null): SandboxHistory {
  const newest = events.findLast(
    (event): event is EventOf<'sandbox_started' | 'restored'> =>
      (event.type === 'sandbox_started' || event.type === 'restored') && event.session === session,
  );
  const generation = newest?.generation ?? 0;
  const losses = eventsOfType(events, 'sandbox_lost').filter((loss) => loss.session === session);
  return { generation, standing: generation > 0 && losses.at(-1)?.generation !== generation, losses };
}
