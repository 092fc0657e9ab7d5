import { resultAsSeen } from './compaction/view.ts';
import type { Message } from './conversation.ts';
import type { RunDefinition } from './run.ts';
import type { Session } from './session.ts';
import { clipToFit, paragraphs } from './text.ts';

/** What the model is sent next. Between compactions it only grows at its end, so a provider can cache the rest. */
export function transcriptOf(session: Session, { spec, prompts }: Pick<RunDefinition, 'spec' | 'prompts'>): Message[] {
  const { system, instruction, view, unread } = session;
  const { turns } = session;
  const canRecall = spec.compaction.includes('tool_output_recall');
  return [
    ...(system ? [{ role: 'system', text: system } as const] : []),
    said(instruction),
    ...(view.summary === null ? [] : [said(paragraphs(prompts.summary, view.summary))]),
    // An operator's words outlast the turn that first saw them.
    ...turns.slice(0, view.droppedThrough).flatMap(({ reply }) => steering(session, reply.interventions)),
    ...notesAfter(session, view.droppedThrough),
    ...turns.slice(view.droppedThrough).flatMap(({ reply }) => messagesOfTurn(session, reply.turn, canRecall)),
    ...steering(session, unread),
  ];
}

/** A turn is kept or dropped whole, so that no call is ever without its result. */
export function messagesOfTurn(session: Session, turn: number, canRecall = false): Message[] {
  const { reply, outcome } = session.turns[turn - 1] ?? {};
  if (!reply) return [];
  const results = (outcome?.results ?? []).map((result) => resultAsSeen(result, turn, session.view, canRecall));
  return [
    ...(reply.exchange?.inputs ?? []).flatMap(({ role, text }) => (role === 'user' && turn > 1 ? said(text) : [])),
    ...steering(session, reply.interventions),
    { role: 'assistant', parts: reply.parts },
    ...(results.length > 0 ? [{ role: 'tool', results } as const] : []),
    ...(outcome?.reminder ? [said(outcome.reminder)] : []),
    ...notesAfter(session, turn),
  ];
}

/** Turns `first` to `last`, as they happened, in about `room` characters, for a model that is not the agent. */
export function narrate(session: Session, first: number, last: number, room: number): string {
  const uncompacted = { ...session, view: { ...session.view, trimmedThrough: 0, maskedThrough: 0 } };
  const lines = session.turns.slice(first - 1, last).flatMap(({ reply: { turn } }) =>
    messagesOfTurn(uncompacted, turn).flatMap((message) => {
      if (message.role === 'tool') return message.results.map(({ text }) => `[turn ${turn} result] ${text}`);
      if (message.role !== 'assistant') return `[to the agent] ${message.text}`;
      return message.parts.flatMap((part) => {
        if (part.type !== 'tool-call') return part.type === 'text' ? `[turn ${turn} said] ${part.text}` : [];
        return `[turn ${turn} called ${part.name}] ${part.malformed ?? JSON.stringify(part.input)}`;
      });
    }),
  );
  return clipToFit(lines, room - lines.length).join('\n');
}

function steering({ interventions }: Session, seqs: readonly number[]): Message[] {
  return seqs.map((seq) => said(interventions.get(seq) ?? ''));
}

function notesAfter({ notes }: Session, turn: number): Message[] {
  return notes.get(turn)?.map(said) ?? [];
}

function said(text: string): Message {
  return { role: 'user', text };
}
