import { notesReadBy } from '../agents/launches.ts';
import { textOf } from '../conversation.ts';
import type { EventOf, RunEvent } from '../events.ts';
import { groupBy } from '../group-by.ts';
import { type Session, sessionOf, type Turn } from '../session.ts';
import { checkpointStep } from './checkpoint.ts';
import { type Draft, documentOf, type Outline } from './document.ts';
import { agentOf, type Source } from './source.ts';
import { turnStep } from './turn.ts';

/** An external agent's session, as the gateway saw it. Each thread but the main one is a subagent. */
export function externalConversationOf(source: Source, opening: EventOf<'session_assigned'>): Omit<Outline, 'path'> {
  const { definition, events, stamp } = source;
  const session = sessionOf(events, opening.session);
  const threads = groupBy(session.turns, threadOf);
  const stepsOf = (event: RunEvent): Draft[] => {
    switch (event.type) {
      case 'reply': {
        const turn = session.turns[event.turn - 1] ?? { reply: event };
        if (threadOf(turn) === 'main') return exchangeSteps(source, session, turn);
        const thread = threads.get(threadOf(turn)) ?? [];
        return thread[0] === turn ? [delegationStep(source, session, turn, thread)] : [];
      }
      case 'checkpoint':
        return [checkpointStep(source, event)];
      default: {
        const remark = remarkOn(event);
        return remark ? [{ ...stamp(event), source: 'system', message: '', ...remark }] : [];
      }
    }
  };
  // With no call, nothing else would say what the agent was asked to do.
  const task: Draft = { ...stamp(opening), source: 'user', message: session.instruction, extra: { origin: 'task' } };
  const own = events.filter((event) => 'session' in event && event.session === opening.session);
  return { agent: agentOf(definition), drafts: [...(threads.has('main') ? [] : [task]), ...own.flatMap(stepsOf)] };
}

/** A subagent is one conversation, but each compaction is a new one. */
function threadOf({ reply: { exchange, turn } }: Turn): string {
  return exchange?.thread === 'compaction' ? `summary-${turn}` : (exchange?.thread ?? 'main');
}

/** What was new in a request, and then the reply. */
function exchangeSteps({ definition, stamp }: Source, session: Session, turn: Turn): Draft[] {
  const { reply } = turn;
  const { inputs = [], thread } = reply.exchange ?? {};
  const notes = notesReadBy(session, reply).map(({ text, seq }) => ({ text, origin: seq ? 'operator' : 'judge' }));
  const known = thread === 'main' ? [{ text: session.instruction, origin: 'task' }, ...notes] : [];
  const holds = (said: string, { text }: { text: string }): boolean => said.includes(text.trim());
  const said = inputs.map(({ role, text }): Omit<Draft, 'timestamp'> => {
    const origin = known.find((one) => holds(text, one))?.origin ?? 'agent';
    return { source: role, message: text, extra: role === 'user' ? { origin } : undefined };
  });
  // The gateway inserted these, or the agent passed them on in a tool's result.
  const enclosed = notes
    .filter((note) => !inputs.some(({ text }) => holds(text, note)))
    .map(({ text, origin }) => ({ source: 'user' as const, message: text, extra: { origin } }));
  return [...said, ...enclosed, turnStep(turn, definition)].map((step) => ({ ...stamp(reply), ...step }));
}

function delegationStep(source: Source, session: Session, first: Turn, thread: readonly Turn[]): Draft {
  const { reply } = first;
  const delegate = documentOf(source.definition, {
    path: [reply.session, threadOf(first)],
    agent: agentOf(source.definition),
    drafts: thread.flatMap((turn) => exchangeSteps(source, session, turn)),
  });
  const step: Draft = { ...source.stamp(reply), source: 'system', message: '', delegates: [delegate] };
  if (reply.exchange?.thread !== 'compaction') return { ...step, extra: { origin: 'subagent' } };
  return {
    ...step,
    observation: { results: [{ content: textOf(reply.parts) }] },
    // Never `replace`, since a CLI may keep its latest turns beside the summary.
    extra: { origin: 'compaction', context_management: { type: 'compaction', boundary: 'truncate' } },
  };
}

/** What happened to the agent's process, which its model did not see. */
function remarkOn(event: RunEvent): Pick<Draft, 'observation' | 'extra'> | null {
  switch (event.type) {
    case 'launched':
      return event.from === 'start' ? null : { extra: { origin: 'relaunch', from: event.from } };
    case 'refused':
      return { extra: { origin: 'refusal', by: event.by, error: event.message } };
    case 'exited':
      return {
        observation: { results: [{ content: event.output }] },
        extra: { origin: 'exit', exit_code: event.exitCode },
      };
    default:
      return null;
  }
}
