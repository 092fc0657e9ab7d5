import { textOf, toolCallsOf } from '../../conversation.ts';
import { eventsOfType, type RunEvent } from '../../events.ts';
import { sessionIds } from '../../harness/assignment.ts';
import { type CandidateFlag, type CheckedCandidate, candidateFlagSchema } from '../../induction/candidates.ts';
import { advantagesOf, type Reward, rewardOf } from '../../induction/rewards.ts';
import { samplePrompt } from '../../induction/sampling.ts';
import { stringOf } from '../../json.ts';
import type { RunRecord } from '../../run.ts';
import { sessionOf } from '../../session.ts';

export interface SupportFacts {
  model: string | null;
  planned: number;
  n: number;
  c: number;
  fitted: number;
  flags: Record<CandidateFlag, number>;
}

/** One prompt's answers, as GRPO takes them. The three lists are in one order. */
export interface Group {
  prompt: { role: string; content: string }[];
  completions: { text: string; reasoning: string | null; code: string; finishReason: string | null }[];
  rewards: number[];
  advantages: number[];
}

export function observe({ definition: { spec }, events }: RunRecord): SupportFacts {
  const candidates = candidatesIn(events);
  const countOf = (holds: (candidate: CheckedCandidate) => boolean): number => candidates.filter(holds).length;
  return {
    model: spec.model ?? null,
    planned: spec.samples ?? 0,
    n: candidates.length,
    c: countOf(({ isSolved }) => isSolved),
    fitted: countOf(({ training }) => training.passed === training.total),
    flags: byFlag((flag) => countOf(({ flags }) => flags.includes(flag))),
  };
}

export function groupOf(
  { definition, events }: Pick<RunRecord, 'definition' | 'events'>,
  { reward, seed }: { reward: Reward; seed: number },
): Group | null {
  const results = new Map(candidatesIn(events).map(({ path, training }) => [path, training]));
  if (results.size === 0) return null;
  const session = sessionOf(events, sessionIds.main);
  const members = session.turns.flatMap(({ reply: { parts, finishReason } }) => {
    const { path, content } = toolCallsOf(parts)[0]?.input ?? {};
    const [training, code] = [results.get(stringOf(path)), stringOf(content)];
    if (!training) return [];
    const reasoning = parts.flatMap((part) => (part.type === 'reasoning' ? part.text : [])).join('\n') || null;
    return {
      completion: { text: textOf(parts), reasoning, code, finishReason },
      earned: rewardOf(reward, { ...training, seed, task: definition.task.name, code }),
    };
  });
  const rewards = members.map(({ earned }) => earned);
  return {
    prompt: samplePrompt(session).map(({ role, text }) => ({ role, content: text })),
    completions: members.map(({ completion }) => completion),
    rewards,
    advantages: advantagesOf(rewards),
  };
}

export function byFlag(countOf: (flag: CandidateFlag) => number): Record<CandidateFlag, number> {
  const counts = candidateFlagSchema.options.map((flag) => [flag, countOf(flag)]);
  return Object.fromEntries(counts) as Record<CandidateFlag, number>;
}

function candidatesIn(events: readonly RunEvent[]): CheckedCandidate[] {
  return eventsOfType(events, 'check').flatMap(({ candidates = [] }) => candidates);
}
