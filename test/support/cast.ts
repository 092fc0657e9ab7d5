import type { Script, ScriptedRequest } from '../../infra/scripted-model.ts';
import { call, finish, turns, userMessages } from './scripts.ts';

const rescueWords = 'This is a rescue';

/** Who is asking, going only by what was sent: a role, or the id of a subtask. */
export function roleOf(request: ScriptedRequest): string {
  const { tools, messages } = request.body;
  if (!tools) return messages[0].content.startsWith('You judge') ? 'judge' : 'summary';
  if (tools.some((tool) => tool.function.name === 'submit_plan')) return 'planner';
  const [first, ...later] = userMessages(request);
  if (later.some((text) => text.includes(rescueWords))) return 'rescue';
  if (first.includes('You are the integration session')) return 'integration';
  return /^## Your subtask: (\S+)/m.exec(first)?.[1] ?? (first.includes('has been merged') ? 'fix' : 'main');
}

/** One script for each role. By default the judge is content and a session finishes. A rescue counts its own turns. */
export function cast(parts: Record<string, Script>): Script {
  return (request) => {
    const role = roleOf(request);
    const { messages } = request.body;
    const before = role === 'rescue' ? messages.findIndex(({ content }) => content?.includes(rescueWords)) : 0;
    const turn = 1 + messages.slice(before).filter((message) => message.role === 'assistant').length;
    return parts[role]?.({ ...request, turn }) ?? (role === 'judge' ? { text: 'ON TRACK' } : finish());
  };
}

export function sentTo({ requests }: { requests: ScriptedRequest[] }, role: string): ScriptedRequest[] {
  return requests.filter((request) => roleOf(request) === role);
}

/** The first user message of the first request of a role. */
export const briefOf = (model: { requests: ScriptedRequest[] }, role: string) =>
  userMessages(sentTo(model, role)[0])[0];

/** Subtasks, from each one's id and deps. */
export function subtasks(deps: Record<string, string[]>) {
  return Object.entries(deps).map(([id, deps]) => ({ id, deps, goal: `Goal of ${id}.`, criterion: `Test of ${id}.` }));
}

export const submitPlan = (deps: Record<string, string[]>) => call('submit_plan', { subtasks: subtasks(deps) });
export const plans = (deps: Record<string, string[]>) => turns(submitPlan(deps));
export const handOver = (summary: string, status = 'done') => call('finish', { status, summary });
