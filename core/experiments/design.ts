import { z } from 'zod';
import { externalOf } from '../agents/spec.ts';
import { rangeOf } from '../analysis/metrics.ts';
import { TooLargeError } from '../errors.ts';
import { hashOf } from '../fingerprint.ts';
import { limits } from '../limits.ts';
import { quote } from '../parse.ts';
import type { RunDefinition } from '../run.ts';
import type { Task } from '../tasks/task.ts';
import { runsPerTask } from './rounds.ts';
import { experimentSpecSchema } from './spec.ts';
import { refuse } from './templates.ts';

const { defaults } = experimentSpecSchema.shape;

/** What is fixed when an experiment is submitted. Only `extend` changes it, and a trainer's checkpoints. */
export const designSchema = experimentSpecSchema
  .omit({ name: true, defaults: true, baseline: true, models: true, agents: true })
  .extend({
    tasks: z.array(z.object({ name: z.string(), digest: z.string() })),
    arms: z
      .array(
        z.object({
          name: z.string(),
          spec: defaults.unwrap(),
          setup: z.string().describe('That of its run of the first task'),
          rounds: z.int().optional().describe('How many it has after round 0, which runs its own model'),
          priced: z.boolean().describe('Whether each of its models has a known price'),
          scripted: z.boolean().describe('Whether a script answers instead of a model'),
        }),
      )
      .describe('Laid over the defaults, with the baseline first'),
    concurrency: z.int(),
    caveats: z.array(z.string()).optional().describe('What its study says of the design'),
  })
  .meta({ id: 'Design' });
export type Design = z.infer<typeof designSchema>;

/** A run of an arm on a task, resolved and checked. Each repeat and each retry is a copy of it. */
export interface Blueprint {
  arm: string;
  /** The digest of the experiment's task. A follow-up runs one that is made from it. */
  task: string;
  round: number;
  definition: RunDefinition;
}

export function describeArm(
  { arm, definition }: Blueprint,
  given: Design['arms'][number]['spec'],
  followUp?: Blueprint,
): Design['arms'][number] {
  const { spec, setup, provenance } = definition;
  const models = [provenance, provenance.judge, followUp?.definition.provenance].filter((used) => used?.model);
  return {
    name: arm,
    // In full, so that a later change to a provider's default model or a CLI's version cannot reach tasks that are added.
    spec: {
      ...given,
      ...(externalOf(spec.agent) && { agent: spec.agent }),
      ...(spec.model && { model: spec.model }),
      ...(spec.judge && { judge: spec.judge }),
    },
    setup,
    priced: models.every((used) => used?.prices),
    scripted: models.some((used) => used?.scripted),
  };
}

/** Of a design's tasks, by their names or digests. */
export function digestsIn({ tasks }: Design, wanted: readonly string[]): string[] {
  return wanted.map(
    (given) =>
      tasks.find(({ name, digest }) => given === name || (given.length >= 12 && digest.startsWith(given)))?.digest ??
      refuse('task', `it has no ${quote(given)}; give a name or a digest from its design`),
  );
}

/** Puts a blueprint's model in its arm's line, under its full name. */
export function withCheckpoint(design: Design, { arm: name, round, definition }: Blueprint): Design {
  const arms = design.arms.map((arm) => {
    if (arm.name !== name) return arm;
    const { spec, provenance } = definition;
    const checkpoints = (arm.spec.checkpoints ?? []).toSpliced(round - 1, 1, spec.model ?? '');
    const [priced, scripted] = [arm.priced && provenance.prices !== null, arm.scripted || provenance.scripted];
    return { ...arm, spec: { ...arm.spec, checkpoints }, priced, scripted };
  });
  return { ...design, arms };
}

export function requireRoomFor(tasks: number, arms: readonly { rounds?: number | undefined }[], repeats: number): void {
  const runs = tasks * runsPerTask(arms) * repeats;
  if (runs > limits.experimentRuns) {
    const withRounds = runsPerTask(arms) > arms.length ? ', with their rounds,' : '';
    const grid = `${tasks} tasks × ${arms.length} arms × ${repeats} repeats${withRounds}`;
    throw new TooLargeError(`experiment: ${grid} are ${runs} runs; the most is ${limits.experimentRuns}`);
  }
}

/** Refuses what could only be found out after the money is spent. `tasks` are those that are new to the design. */
export function checkDesign(design: Design, tasks: readonly Task[]): void {
  const { arms, budget, repeats, k = 1, metric = 'score', earlyStopping, decideBy, failOn } = design;
  const names = design.tasks.map(({ name }) => name).sort();
  const twice = names.find((name, index) => name === names[index + 1]);
  if (twice) refuse('tasks', `two different tasks are named ${quote(twice)}; give one another [task] name`);
  const unpriced = budget.usd !== undefined && arms.find(({ priced }) => !priced);
  if (unpriced) {
    const cure = 'set one with: proctor providers model PROVIDER/MODEL --input-price D --output-price D';
    refuse('budget.usd', `a model of arm ${quote(unpriced.name)} has no known price, so it could not hold; ${cure}`);
  }
  if (k > repeats) refuse('k', `pass@${k} needs at least ${k} repeats, and there are ${repeats}`);
  if (earlyStopping && arms.length < 2) refuse('earlyStopping', 'it needs two arms to compare');
  if (failOn && arms.length < 2) refuse('failOn', 'it needs two arms to compare');
  if (earlyStopping && decideBy) refuse('decideBy', 'early stopping has a test of its own; leave one of them out');
  if (earlyStopping && !rangeOf(metric)) refuse('earlyStopping', `it needs a metric from 0 to 1, and ${metric} is not`);
  if (tasks.length === design.tasks.length && !tasks.some((task) => hasMetric(task, metric)))
    refuse('metric', `no task has a check for ${quote(metric)}`);

  const hasLimit = (limited: object = {}): boolean => Object.keys(limited).length > 0;
  const unlimited = design.template === 'harness_effect' && tasks.find((task) => !hasLimit(task.budget));
  // Without one, a harness would get more turns for each session that it starts.
  if (unlimited && !hasLimit(arms[0]?.spec.budget))
    refuse('defaults.budget', `task ${quote(unlimited.name)} has none, and the harnesses need an equal one; set it`);
}

function hasMetric({ checks }: Task, metric: string): boolean {
  if (metric === 'functional') return checks.some(({ category }) => category === metric);
  return !metric.startsWith('check:') || checks.some(({ id }) => metric === `check:${id}`);
}

/** What a reader of the verdict should know about how the arms were set up. */
export function designWarnings({ arms, chains, caveats = [] }: Design): string[] {
  const differ = (values: readonly unknown[]): boolean => new Set(values.map(hashOf)).size > 1;
  const judges = arms.flatMap(({ spec: { judge } }) => (typeof judge === 'object' ? [judge.model] : []));
  const isUnjudged = ({ spec: { agent, model, judge } }: Design['arms'][number]): boolean =>
    Boolean(agent && externalOf(agent) && model && !judge);
  const unjudged = judges.length > 0 ? arms.find(isUnjudged) : undefined;
  const plain = arms.filter(({ rounds }) => !rounds);
  const twins = plain.flatMap(({ name, setup }) => {
    const first = plain.find((arm) => arm.setup === setup)?.name ?? name;
    return first === name ? [] : `Arms ${quote(first)} and ${quote(name)} are the same, so any difference is chance.`;
  });
  return [
    ...(arms.some(({ scripted }) => scripted)
      ? ['A script answers in place of a model, so this says nothing about a real one.']
      : []),
    ...(differ(arms.map(({ spec }) => spec.budget ?? {})) ? ['The arms have different budgets.'] : []),
    ...(differ(judges) ? ['The arms have different judge models.'] : []),
    ...(unjudged
      ? [
          `Arm ${quote(unjudged.name)} has no judge, and another has one. To make them equal, set defaults.judge to true or false.`,
        ]
      : []),
    ...twins,
    ...(chains ? ['The tasks of a chain are not independent, which the tests take them to be.'] : []),
    ...(plain.length < arms.length
      ? ["The verdict and the arms' means and costs are those of each arm's last round."]
      : []),
    ...caveats,
  ];
}
