import { type EventOf, eventsOfType, type RunEvent } from '../events.ts';
import type { Prompts } from '../prompts.ts';
import type { Session } from '../session.ts';
import { paragraphs } from '../text.ts';
import { diedNotice } from '../turn-ending.ts';
import type { ExternalAgent } from './spec.ts';

/** A message for an external agent: an operator's, by its seq, or the judge's, by the turn that it follows. */
export type Note = { text: string } & ({ seq: number; turn?: never } | { turn: number; seq?: never });

export function without(notes: readonly Note[], others: readonly Note[]): Note[] {
  return notes.filter(({ seq, turn }) => !others.some((other) => other.seq === seq && other.turn === turn));
}

export function unreadNotes({ unread, interventions, checkpoints, turns }: Session): Note[] {
  const read = new Set(turns.flatMap(({ reply }) => reply.exchange?.guidance ?? []));
  return [
    ...checkpoints.flatMap(({ turn, injected }) =>
      injected === null || read.has(turn) ? [] : { turn, text: injected },
    ),
    ...unread.map((seq) => ({ seq, text: interventions.get(seq) ?? '' })),
  ];
}

/** The notes that a stored turn was the first to see. */
export function notesReadBy({ interventions, checkpoints }: Session, reply: EventOf<'reply'>): Note[] {
  const guidance = checkpoints.filter(({ turn }) => reply.exchange?.guidance.includes(turn));
  return [
    ...guidance.map(({ turn, injected }) => ({ turn, text: injected ?? '' })),
    ...reply.interventions.map((seq) => ({ seq, text: interventions.get(seq) ?? '' })),
  ];
}

/** What a CLI is first told. One that resumes has its instruction, and the notes that it has read, in its session. */
export function openingMessage(session: Session, { from, isRecovery, hasDied }: NextLaunch, prompts: Prompts): string {
  const read = session.turns.flatMap(({ reply }) => notesReadBy(session, reply));
  const notes = [...(from === 'session' ? [] : read), ...unreadNotes(session)].map(({ text }) => text);
  const isInterrupted = from !== 'start' && (isRecovery || notes.length === 0);
  return paragraphs(
    from !== 'session' && session.instruction,
    isInterrupted && prompts.resume,
    hasDied && diedNotice,
    ...notes,
  );
}

export interface NextLaunch {
  from: EventOf<'launched'>['from'];
  /** Whether the last launch was cut short, and so may have left processes, and files that no snapshot holds. */
  isRecovery: boolean;
  /** Whether that was the agent's own doing. */
  hasDied: boolean;
}

export function nextLaunch(events: readonly RunEvent[], session: Session, agent: ExternalAgent): NextLaunch {
  const last = events.findLast(
    (event) => (event.type === 'launched' || event.type === 'exited') && event.session === session.assignment.session,
  );
  const hasDied = eventsOfType(events, 'sandbox_lost').some(({ seq, byAgent }) => last && seq > last.seq && byAgent);
  const canResume = 'name' in agent && session.saved !== null;
  const hasWorked = session.turns.some(({ outcome }) => outcome);
  return {
    from: canResume ? 'session' : hasWorked ? 'snapshot' : 'start',
    isRecovery: last?.type === 'launched',
    hasDied,
  };
}
