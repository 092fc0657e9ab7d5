import type { Stores } from '../activities/agents/external/install.ts';
import type { Machine } from '../core/errands.ts';
import type { SandboxChoice } from '../core/run.ts';
import type { Config } from './config.ts';
import { lookAtAgent } from './preflight/agent.ts';
import { check, lookAtDisk, lookAtSandbox } from './preflight/checks.ts';
import { lookAtTask } from './preflight/task.ts';
import type { Sandboxes } from './sandboxes.ts';

export function localMachine(config: Config, parts: Stores & { sandboxes: Sandboxes }): Machine {
  const { sandboxes } = parts;
  return {
    async chooseSandboxes(tasks, request) {
      const choices: SandboxChoice[] = [];
      for (const task of tasks) choices.push(await sandboxes.choose(task, request));
      return choices;
    },
    inspect: ({ model, agent, task }) =>
      Promise.all([
        check('sandbox', () => lookAtSandbox(sandboxes)),
        check('disk', () => lookAtDisk(config.home, config.minFreeGiB)),
        ...(task ? [check('task', () => lookAtTask(sandboxes, task, config.concurrency))] : []),
        ...(agent ? [check('agent', () => lookAtAgent(parts, agent, model))] : []),
      ]),
  };
}
