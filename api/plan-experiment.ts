import { defineRun } from '../core/define-run.ts';
import { InputError } from '../core/errors.ts';
import { type Arm, armsOf } from '../core/experiments/arms.ts';
import { type Blueprint, checkDesign, type Design, describeArm, requireRoomFor } from '../core/experiments/design.ts';
import type { ExperimentSpec } from '../core/experiments/spec.ts';
import { quote } from '../core/parse.ts';
import { resolveSpec } from '../core/resolve-spec.ts';
import { runSpecSchema } from '../core/run-spec.ts';
import type { Task } from '../core/tasks/task.ts';
import { getTask } from '../db/tasks.ts';
import { requireAgentFolder } from './require-agent-folder.ts';
import type { Services } from './services.ts';
import { chooseModels, newIdentity } from './submit-run.ts';

export interface Plan {
  design: Design;
  blueprints: Blueprint[];
}

/** Resolves every arm on every task. Everything that can be refused is refused here, before anything is spent. */
export async function planExperiment(
  services: Services,
  spec: ExperimentSpec,
  unsent?: readonly string[],
): Promise<Plan> {
  const { name: _name, defaults: _defaults, baseline: _baseline, models: _models, agents: _agents, ...options } = spec;
  const arms = armsOf(spec);
  requireRoomFor(new Set(spec.tasks).size, arms.length, spec.repeats);
  const tasks = await findTasks(services, spec.tasks);
  const blueprints = await drawBlueprints(services, arms, tasks, unsent);
  const design: Design = {
    ...options,
    tasks: tasks.map(({ name, digest }) => ({ name, digest })),
    arms: arms.flatMap(({ name, spec }) => {
      const first = blueprints.find(({ arm }) => arm === name);
      return first ? describeArm(first, spec) : [];
    }),
    concurrency: spec.concurrency ?? (await services.describe()).concurrency,
  };
  checkDesign(design, tasks);
  return { design, blueprints };
}

/** A task that is named twice, as by globs that overlap, is run once. */
export async function findTasks({ db }: Services, names: readonly string[]): Promise<Task[]> {
  const tasks = new Map<string, Task>();
  for (const name of new Set(names)) {
    const task = await getTask(db, name);
    tasks.set(task.digest, task);
  }
  return [...tasks.values()];
}

export async function drawBlueprints(
  services: Services,
  arms: readonly Arm[],
  tasks: readonly Task[],
  unsent?: readonly string[],
): Promise<Blueprint[]> {
  const blueprints: Blueprint[] = [];
  for (const arm of arms) {
    let models: Awaited<ReturnType<typeof chooseModels>> | undefined;
    for (const task of tasks) {
      try {
        const spec = resolveSpec(runSpecSchema.parse({ ...arm.spec, task: task.digest }), task);
        await requireAgentFolder(services, spec.agent, unsent);
        models ??= await chooseModels(services, spec);
        const sandbox = await services.chooseSandbox(task, { agent: spec.agent });
        blueprints.push({
          arm: arm.name,
          definition: defineRun({ ...newIdentity(services), spec, task, ...models, sandbox }),
        });
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        throw new InputError(`experiment: arm ${quote(arm.name)}: ${error.message.replace(/^run spec: /, '')}`);
      }
    }
  }
  return blueprints;
}
