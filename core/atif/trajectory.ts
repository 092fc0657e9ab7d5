import { eventsOfType, type RunEvent } from '../events.ts';
import { type RunRecord, runOf } from '../run.ts';
import { isPlanned } from '../run-spec.ts';
import { conversationOf } from './conversation.ts';
import { type Draft, documentOf, type Outline } from './document.ts';
import type { Trajectory } from './schema.ts';
import { agentOf, type Source } from './source.ts';

/**
 * A run as ATIF. One conversation is the trajectory itself; several are subagents of one that tells how the run went.
 * A regrade has no turns, so its `events` should begin with those of the run whose work it grades.
 */
export function trajectoryOf({ definition, task, events, status }: RunRecord): Trajectory {
  const firstOwn = events.findLastIndex(({ type }) => type === 'forked' || type === 'regrading');
  const copied = new Set(events.slice(0, Math.max(0, firstOwn)));
  const source: Source = {
    definition,
    events,
    stamp: (event) => ({ timestamp: event.at, is_copied_context: copied.has(event) || undefined }),
  };

  const [first, second] = eventsOfType(events, 'session_assigned').filter(({ rescues }) => !rescues);
  const isOneConversation = first && !second && !isPlanned(definition.spec);
  const outline = isOneConversation ? conversationOf(source, first) : overviewOf(source, task.instruction);
  const trajectory = documentOf(definition, { path: [], ...outline });
  return wellFormed({ ...trajectory, extra: { run: runOf(definition, status) } });
}

function overviewOf(source: Source, instruction: string): Omit<Outline, 'path'> {
  const { definition, events, stamp } = source;
  const start = events[0] ? stamp(events[0]) : { timestamp: definition.createdAt };
  const steps = events.flatMap((event): Draft[] => {
    const milestone = milestoneOf(source, event);
    return milestone ? [{ ...stamp(event), source: 'system', ...milestone }] : [];
  });
  return {
    agent: agentOf(definition),
    drafts: [{ ...start, source: 'user', message: instruction, extra: { origin: 'task' } }, ...steps],
  };
}

function milestoneOf(source: Source, event: RunEvent): Omit<Draft, 'timestamp' | 'source'> | null {
  switch (event.type) {
    case 'session_assigned': {
      if (event.rescues) return null;
      const { session, kind, subtask, wave } = event;
      return {
        message: `Session ${session} began.`,
        delegates: [documentOf(source.definition, { path: [session], ...conversationOf(source, event) })],
        extra: { origin: 'session', session, kind, subtask, wave },
      };
    }
    case 'planned':
      return event.plan && { message: 'The plan was adopted.', extra: { origin: 'plan', plan: event.plan } };
    case 'merged':
      return { message: `Wave ${event.wave} was merged.`, extra: { origin: 'merge', conflicts: event.conflicts } };
    case 'smoke':
      return {
        message: `The smoke command ${event.passed ? 'passed' : 'failed'} on wave ${event.wave}.`,
        observation: { results: [{ content: event.output }] },
        extra: { origin: 'smoke', command: event.command, passed: event.passed },
      };
    default:
      return null;
  }
}

/** Models send half surrogates, which Harbor can read but not write. They are the only ones that JSON escapes. */
function wellFormed(trajectory: Trajectory): Trajectory {
  const escapes = /\\(?:ud[89a-f][0-9a-f]{2}|\\)/g;
  return JSON.parse(JSON.stringify(trajectory).replace(escapes, (found) => (found === '\\\\' ? found : '\ufffd')));
}
