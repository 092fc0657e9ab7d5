import { vi } from 'vitest';
import type { Script } from '../../infra/scripted-model.ts';
import { bash, fileCheck, finish } from './scripts.ts';
import type { TestService } from './service.ts';

export const usage = { input: 900, output: 100 };

/** Solves any task of `tasksOn` in one turn, which costs 1,000 tokens. */
export const solves: Script = () => ({ calls: [...bash('touch solved').calls, ...finish().calls], usage });
export const givesUp: Script = () => ({ ...finish('blocked'), usage });

/** Stores tasks that are solved by making a file, and whose instructions are their numbers. */
export async function tasksOn(service: TestService, count: number) {
  const digests = [];
  for (let number = 1; number <= count; number += 1)
    digests.push(await service.task({ checks: [fileCheck('solved')] }, { 'instruction.md': `Task ${number}.` }));
  return digests;
}

export const taskOf = ({ body }) => Number(/Task (\d+)\./.exec(body.messages[1].content)[1]);

export async function experimentWhen(service: TestService, id: string, holds, timeout = 110_000) {
  const look = async () => {
    const experiment = await service.client.experiments.get(id);
    return holds(experiment) && experiment;
  };
  return vi.waitUntil(look, { timeout, interval: 200 });
}

export const experimentEnded = (service: TestService, id: string, timeout?: number) =>
  experimentWhen(service, id, ({ endedAt }) => endedAt, timeout);

export async function allOf(list) {
  const items = [];
  for (let after: string; after !== null; ) {
    const page = await list({ after, limit: 1000 });
    items.push(...page.items);
    after = page.next;
  }
  return items;
}
