import { defineRun } from '../../core/define-run.ts';
import { InputError } from '../../core/errors.ts';
import { type Arm, armsOf } from '../../core/experiments/arms.ts';
import { checkChains } from '../../core/experiments/chains.ts';
import { checkRounds } from '../../core/experiments/check-rounds.ts';
import {
  type Blueprint,
  checkDesign,
  type Design,
  describeArm,
  requireRoomFor,
  withCheckpoint,
} from '../../core/experiments/design.ts';
import { followUpArm } from '../../core/experiments/follow-up.ts';
import { armNamed, roundsOf, specInRound } from '../../core/experiments/rounds.ts';
import type { ExperimentSpec } from '../../core/experiments/spec.ts';
import { refuse } from '../../core/experiments/templates.ts';
import { unsetToken } from '../../core/experiments/training.ts';
import { quote } from '../../core/parse.ts';
import { resolveSpec } from '../../core/resolve-spec.ts';
import type { SandboxChoice } from '../../core/run.ts';
import { type ResolvedSpec, runSpecSchema } from '../../core/run-spec.ts';
import { type SomeStudy, type StudyOptions, studyOf } from '../../core/studies/studies.ts';
import type { Task } from '../../core/tasks/task.ts';
import { getFolder } from '../../db/folders.ts';
import { getTask, saveTask } from '../../db/tasks.ts';
import { chooseModels } from '../choose-model.ts';
import { requireAgentFolder } from '../require-agent-folder.ts';
import { newIdentity } from '../runs/resolve.ts';
import type { Services } from '../services.ts';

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
  const { study, repeats, trainer } = spec;
  const arms = armsOf(spec).map((arm) => ({ ...arm, rounds: roundsOf(arm.spec, trainer) || undefined }));
  requireRoomFor(new Set(spec.tasks).size, arms, repeats);
  if (trainer?.tokenEnv && !services.hasHostVariable(trainer.tokenEnv))
    refuse('trainer.tokenEnv', unsetToken(trainer.tokenEnv));
  const tasks = await findTasks(services, spec.tasks);
  const blueprints = await drawBlueprints(services, { arms, study, repeats }, tasks, unsent);
  const followUp = blueprints.find(({ arm }) => arm === followUpArm);
  const own: Design = {
    ...options,
    tasks: tasks.map(({ name, digest }) => ({ name, digest })),
    arms: arms.flatMap(({ name, spec, rounds }) => {
      const first = blueprints.find(({ arm }) => arm === name);
      return first ? { ...describeArm(first, spec, followUp), rounds } : [];
    }),
    caveats: study && studyOf(study).caveats?.(arms, tasks, spec.chains),
    concurrency: spec.concurrency ?? Math.max(1, (await services.describe()).concurrency),
  };
  const design = blueprints
    .filter(({ round, task }) => round > 0 && task === tasks[0]?.digest)
    .reduce((earlier, blueprint) => withCheckpoint(earlier, blueprint), own);
  checkDesign(design, tasks);
  checkChains(design);
  checkRounds(design);
  return { design, blueprints };
}

/** The blueprints of a checkpoint that a trainer has made. It is held to all that a model is at submission. */
export async function drawRound(
  services: Services,
  design: Design,
  { arm: name, round, model }: { arm: string; round: number; model: string },
): Promise<Blueprint[]> {
  const { study, repeats } = design;
  const spec = { ...specInRound(armNamed(design, name).spec, 0), model };
  const tasks = await findTasks(
    services,
    design.tasks.map(({ digest }) => digest),
  );
  const drawn = await drawBlueprints(services, { arms: [{ name, spec }], study, repeats }, tasks);
  const blueprints = drawn.flatMap((blueprint) => (blueprint.arm === name ? { ...blueprint, round } : []));
  for (const first of blueprints.slice(0, 1)) checkDesign(withCheckpoint(design, first), tasks);
  return blueprints;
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
  { arms, study, repeats }: { arms: readonly Arm[]; study?: StudyOptions | undefined; repeats: number },
  tasks: readonly Task[],
  unsent?: readonly string[],
): Promise<Blueprint[]> {
  if (study) studyOf(study).check(study, arms, tasks, repeats);
  const blueprints: Blueprint[] = [];
  const draw = async (
    arm: string,
    round: number,
    given: object,
    taskFor: (task: Task) => Promise<Task>,
  ): Promise<void> => {
    const measures = study && arm !== followUpArm ? [...studyOf(study).measures] : undefined;
    try {
      const resolved: { original: Task; task: Task; spec: ResolvedSpec }[] = [];
      for (const original of tasks) {
        const task = await taskFor(original);
        resolved.push({
          original,
          task,
          spec: resolveSpec(runSpecSchema.parse({ ...given, task: task.digest }), task),
        });
      }
      const [first] = resolved;
      if (!first) return;
      const { agent } = first.spec;
      await requireAgentFolder(services, agent, unsent);
      const models = await chooseModels(services, first.spec);
      const sandboxes = await services.chooseSandboxes(
        resolved.map(({ task }) => task),
        { agent },
      );
      for (const [index, { original, task, spec }] of resolved.entries()) {
        const sandbox = sandboxes[index] as SandboxChoice;
        const definition = defineRun({ ...newIdentity(services), spec, task, ...models, sandbox });
        blueprints.push({ arm, task: original.digest, round, definition: { ...definition, measures } });
      }
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const place = arm === followUpArm ? 'study' : `arm ${quote(arm)}`;
      throw new InputError(`experiment: ${place}: ${error.message.replace(/^run spec: /, '')}`);
    }
  };

  for (const { name, spec } of arms) {
    for (let round = 0; round <= (spec.checkpoints?.length ?? 0); round += 1)
      await draw(name, round, specInRound(spec, round), async (task) => task);
  }
  const followUp = study && studyOf(study).followUp;
  const ofFollowUp = study && followUp?.spec(study);
  if (followUp && ofFollowUp) await draw(followUpArm, 0, ofFollowUp, (task) => storeTaskOf(services, followUp, task));
  return blueprints;
}

async function storeTaskOf(services: Services, followUp: NonNullable<SomeStudy['followUp']>, of: Task): Promise<Task> {
  const folder = followUp.taskFrom(of, await getFolder(services.db, of.digest));
  const { task, files } = await services.readTaskFiles(folder, of.name);
  await saveTask(services.db, task, files);
  return task;
}
