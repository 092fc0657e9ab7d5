import type { View } from './compaction/view.ts';
import type { EventOf, RunEvent } from './events.ts';
import { paragraphs } from './text.ts';

export interface Turn {
  reply: EventOf<'reply'>;
  /** Absent until the turn's calls and its snapshot are committed. */
  outcome?: EventOf<'results'>;
}

/** One session's part of a run's log. A rescue goes on with the conversation of the session that it rescues. */
export interface Session {
  assignment: EventOf<'session_assigned'>;
  system: string | null;
  instruction: string;
  /** Turn N is at index N - 1. */
  turns: Turn[];
  /** How many of the turns came before this session. */
  inheritedTurns: number;
  /** The judge's guidance and a rescue's opening words, by the turn that they follow. */
  notes: Map<number, string[]>;
  checkpoints: EventOf<'checkpoint'>[];
  view: View;
  /** Every intervention of the run, by seq. */
  interventions: Map<number, string>;
  /** The seq of each intervention that this session has yet to read. */
  unread: number[];
  /** Null until the session has started. */
  snapshot: string | null;
  /** The snapshot of a CLI's session files that goes with it. */
  saved: string | null;
  /** Whether the session is over, because the agent stopped or because infrastructure failed. */
  ended: boolean;
}

export function sessionOf(events: readonly RunEvent[], id: string): Session {
  const assignment = events.find(
    (event): event is EventOf<'session_assigned'> => event.type === 'session_assigned' && event.session === id,
  );
  if (!assignment) throw new Error(`the run has no session "${id}"`);
  const original = assignment.rescues ?? id;
  const session: Session = {
    assignment,
    system: null,
    instruction: '',
    turns: [],
    inheritedTurns: 0,
    notes: new Map(),
    checkpoints: [],
    view: { trimmedThrough: 0, maskedThrough: 0, droppedThrough: 0, summary: null },
    interventions: new Map(),
    unread: [],
    snapshot: null,
    saved: null,
    ended: false,
  };
  let isAssigned = false;
  for (const event of events) {
    const isOwn = 'session' in event && (event.session === id || event.session === original);
    isAssigned ||= isOwn;
    if (isOwn) take(session, event);
    if (event.type === 'inherited') session.instruction = paragraphs(session.instruction, event.patch);
    if (event.type === 'failed') session.ended = true;
    if (event.type === 'intervention') {
      session.interventions.set(event.seq, event.message);
      if (event.to === null || event.to === original) session.unread.push(event.seq);
    }
    // So a message for no subtask is read by each session that is under way when the first of them reads it.
    if (event.type === 'reply' && event.interventions.length > 0 && (isOwn || !isAssigned)) {
      session.unread = session.unread.filter((seq) => !event.interventions.includes(seq));
    }
  }
  return session;
}

function take(session: Session, event: RunEvent): void {
  const { turns, notes } = session;
  const note = (text: string): unknown => notes.set(turns.length, [...(notes.get(turns.length) ?? []), text]);
  switch (event.type) {
    case 'session_assigned':
      if (event.keptTurns === undefined) {
        session.instruction = event.instruction;
      } else {
        const droppedThrough = Math.max(session.view.droppedThrough, turns.length - event.keptTurns);
        session.view = { ...session.view, droppedThrough };
        Object.assign(session, { inheritedTurns: turns.length, checkpoints: [], snapshot: null, ended: false });
        note(event.instruction);
      }
      break;
    case 'session_started':
      session.system = event.system;
      session.snapshot = event.snapshot;
      break;
    case 'reply':
      turns.push({ reply: event });
      break;
    case 'results':
    case 'exited': {
      const turn = event.type === 'results' && turns[event.turn - 1];
      if (turn) turn.outcome = event;
      session.snapshot = event.snapshot;
      session.saved = event.saved ?? session.saved;
      break;
    }
    case 'checkpoint':
      session.checkpoints.push(event);
      if (event.injected !== null) note(event.injected);
      break;
    case 'compacted':
      session.view = event.view;
      break;
    case 'session_ended':
      session.ended = true;
      break;
  }
}
