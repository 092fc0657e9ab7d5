import { defineRun } from '../core/define-run.ts';
import { InputError } from '../core/errors.ts';
import { type Arm, armsOf } from '../core/experiments/arms.ts';
import { checkChains } from '../core/experiments/chains.ts';
import { type Blueprint, checkDesign, type Design, describeArm, requireRoomFor } from '../core/experiments/design.ts';
import { followUpArm } from '../core/experiments/follow-up.ts';
import type { ExperimentSpec } from '../core/experiments/spec.ts';
import { quote } from '../core/parse.ts';
import { resolveSpec } from '../core/resolve-spec.ts';
import { runSpecSchema } from '../core/run-spec.ts';
import { type SomeStudy, type StudyOptions, studyOf } from '../core/studies/studies.ts';
import type { Task } from '../core/tasks/task.ts';
import { getFolder } from '../db/folders.ts';
import { getTask, saveTask } from '../db/tasks.ts';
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
  const blueprints = await drawBlueprints(services, { arms, study: spec.study }, tasks, unsent);
  const followUp = blueprints.find(({ arm }) => arm === followUpArm);
  const design: Design = {
    ...options,
    tasks: tasks.map(({ name, digest }) => ({ name, digest })),
    arms: arms.flatMap(({ name, spec }) => {
      const first = blueprints.find(({ arm }) => arm === name);
      return first ? describeArm(first, spec, followUp) : [];
    }),
    caveats: spec.study && studyOf(spec.study).caveats?.(arms, tasks),
    concurrency: spec.concurrency ?? (await services.describe()).concurrency,
  };
  checkDesign(design, tasks);
  checkChains(design);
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
  { arms, study }: { arms: readonly Arm[]; study?: StudyOptions | undefined },
  tasks: readonly Task[],
  unsent?: readonly string[],
): Promise<Blueprint[]> {
  const names = arms.map(({ name }) => name);
  if (study) studyOf(study).check(study, names, tasks);
  const blueprints: Blueprint[] = [];
  const draw = async (arm: string, given: object, taskFor: (task: Task) => Promise<Task>): Promise<void> => {
    const measures = study && arm !== followUpArm ? [...studyOf(study).measures] : undefined;
    let models: Awaited<ReturnType<typeof chooseModels>> | undefined;
    for (const original of tasks) {
      try {
        const task = await taskFor(original);
        const spec = resolveSpec(runSpecSchema.parse({ ...given, task: task.digest }), task);
        await requireAgentFolder(services, spec.agent, unsent);
        models ??= await chooseModels(services, spec);
        const sandbox = await services.chooseSandbox(task, { agent: spec.agent });
        const definition = defineRun({ ...newIdentity(services), spec, task, ...models, sandbox });
        blueprints.push({ arm, task: original.digest, definition: { ...definition, measures } });
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        const place = arm === followUpArm ? 'study' : `arm ${quote(arm)}`;
        throw new InputError(`experiment: ${place}: ${error.message.replace(/^run spec: /, '')}`);
      }
    }
  };

  for (const { name, spec } of arms) await draw(name, spec, async (task) => task);
  const followUp = study && studyOf(study).followUp;
  const ofFollowUp = study && followUp?.spec(study);
  if (followUp && ofFollowUp) await draw(followUpArm, ofFollowUp, (task) => storeTaskOf(services, followUp, task));
  return blueprints;
}

async function storeTaskOf(services: Services, followUp: NonNullable<SomeStudy['followUp']>, of: Task): Promise<Task> {
  const folder = followUp.taskFrom(of, await getFolder(services.db, of.digest));
  const { task, files } = await services.readTaskFiles(folder, of.name);
  await saveTask(services.db, task, files);
  return task;
}
