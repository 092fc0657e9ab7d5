import { externalOf, isDriven } from '../agents/spec.ts';
import type { EventOf, RunEvent } from '../events.ts';
import { type Session, sessionOf } from '../session.ts';
import { toolsFor } from '../tools.ts';
import { checkpointStep } from './checkpoint.ts';
import { type Draft, documentOf, meteredCall, type Outline } from './document.ts';
import { externalConversationOf } from './external.ts';
import { agentOf, type Source } from './source.ts';
import { turnStep } from './turn.ts';

/** A session and its rescue, in the order in which the agent saw things. */
export function conversationOf(source: Source, opening: EventOf<'session_assigned'>): Omit<Outline, 'path'> {
  const { definition, events, stamp } = source;
  if (externalOf(definition.spec.agent)) return externalConversationOf(source, opening);
  const rescue = events.find((event) => event.type === 'session_assigned' && event.rescues === opening.session);
  const ids = [opening.session, ...(rescue?.type === 'session_assigned' ? [rescue.session] : [])];
  const session = sessionOf(events, ids.at(-1) ?? opening.session);
  const own = events.filter((event) => 'session' in event && ids.includes(event.session ?? ''));
  const system: Draft[] = session.system ? [{ ...stamp(opening), source: 'system', message: session.system }] : [];
  const tools = toolsFor(definition, opening.kind).map(({ name, description, inputSchema }) => ({
    type: 'function',
    function: { name, description, parameters: inputSchema },
  }));
  return {
    agent: { ...agentOf(definition), tool_definitions: isDriven(definition.spec.agent) ? tools : undefined },
    drafts: [...system, ...own.flatMap((event) => stepsOf(source, session, event))],
  };
}

function stepsOf(source: Source, session: Session, event: RunEvent): Draft[] {
  const { definition, events, stamp } = source;
  const told = (message: string | null | undefined, extra: object, when = event): Draft[] =>
    message ? [{ ...stamp(when), source: 'user', message, extra: { ...extra } }] : [];
  switch (event.type) {
    case 'session_assigned':
      return told(event.instruction, { origin: event.rescues ? 'rescue' : 'task', kept_turns: event.keptTurns });
    case 'reply': {
      const steering = event.interventions.flatMap((seq) =>
        told(
          session.interventions.get(seq),
          { origin: 'operator' },
          events.find((each) => each.seq === seq),
        ),
      );
      const turn = { reply: event, outcome: session.turns[event.turn - 1]?.outcome };
      return [...steering, { ...stamp(event), ...turnStep(turn, definition) }];
    }
    case 'results':
      return told(event.reminder, { origin: 'reminder' });
    case 'checkpoint':
      return [checkpointStep(source, event), ...told(event.injected, { origin: 'judge' })];
    case 'compacted':
      return [compactionStep(source, event)];
    default:
      return [];
  }
}

function compactionStep({ definition, stamp }: Source, event: EventOf<'compacted'>): Draft {
  const { session, turn, view, call } = event;
  const extra = {
    origin: 'compaction',
    // Never `replace`, which tells a reader that no earlier step is still in the context. The latest turns always are.
    context_management: { type: call ? 'compaction' : 'pruning', boundary: 'truncate' },
    strategies: event.strategies.map(({ name }) => name),
    tokens_before: event.tokensBefore,
    tokens_after: event.tokensAfter,
    trimmed_through: view.trimmedThrough,
    masked_through: view.maskedThrough,
    dropped_through: view.droppedThrough,
  };
  const step: Draft = { ...stamp(event), source: 'system', message: '', extra };
  if (!call) return step;
  const summary = view.summary ?? '';
  const summariser = documentOf(definition, {
    path: [session, `summary-${turn}`],
    agent: { name: 'proctor/summary', model_name: definition.spec.model },
    drafts: [{ ...stamp(event), source: 'agent', message: summary, ...meteredCall(call) }],
  });
  return { ...step, observation: { results: [{ content: summary }] }, delegates: [summariser] };
}
