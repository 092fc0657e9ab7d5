import { bareAgent, type Machine, type PreflightSubjects, type SandboxRequest } from '../core/errands.ts';
import { messageOf } from '../core/errors.ts';
import { fatal, type PreflightCheck } from '../core/preflight.ts';
import type { SandboxChoice } from '../core/run.ts';
import type { Task } from '../core/tasks/task.ts';
import type { ErrandWorkflows } from './temporal/errand-workflows.ts';

/** Keeps an answer well within the size of a payload. */
const tasksPerErrand = 500;

/** Stands for any worker's machine, in an API that has no sandboxes of its own. */
export class RemoteMachine implements Machine {
  constructor(private readonly errands: ErrandWorkflows) {}

  async chooseSandboxes(all: readonly Task[], given: SandboxRequest): Promise<SandboxChoice[]> {
    const request = { ...given, agent: bareAgent(given.agent) };
    const choices: SandboxChoice[] = [];
    while (choices.length < all.length) {
      const tasks = all.slice(choices.length, choices.length + tasksPerErrand).map(({ digest }) => digest);
      choices.push(...(await this.errands.ask('chooseSandboxes', { tasks, request })));
    }
    return choices;
  }

  inspect({ model, agent, task }: PreflightSubjects): Promise<PreflightCheck[]> {
    return this.errands
      .ask('inspect', { model, agent: agent && bareAgent(agent), task: task?.digest })
      .catch((error) => [{ name: 'sandbox', ...fatal(messageOf(error)) }]);
  }
}
