import { groupBy } from '../group-by.ts';
import { quote } from '../parse.ts';
import { type Conditions, modelFacts, unset, valueIn } from './conditions.ts';

export { type Conditions, conditionsOf } from './conditions.ts';

interface Variation {
  field: string;
  /** The differing fields that bring this one with them, the nearest first: a base URL follows from the model. */
  follows: string[];
}

export interface Difference extends Variation {
  /** The values on the first of `tasks`. A side that is mixed has several. */
  baseline: string[];
  candidate: string[];
  tasks: string[];
}

export interface Mixture extends Variation {
  values: string[];
  /** Null when the values are those of all tasks together. */
  task: string | null;
}

/** A task has its own value of these, so they are compared only between runs of one task. */
const tasksOwn = /^(task|budget|image|network|backend|limitsEnforced)(\.|$)/;

/** What differs between two sets of runs, on the tasks that both have. Make each run's entry with `conditionsOf`. */
export function differencesBetween(baseline: readonly Conditions[], candidate: readonly Conditions[]): Difference[] {
  const candidates = byTask(candidate);
  const found = new Map<string, Difference>();
  for (const [task, before] of byTask(baseline)) {
    const after = candidates.get(task) ?? [];
    const differs = (field: string): boolean => {
      const [ours, theirs] = [valuesOf(before, field), valuesOf(after, field)];
      return ours.length > 0 && theirs.length > 0 && ours.join('\n') !== theirs.join('\n');
    };
    for (const variation of variationsIn([...before, ...after], differs)) {
      const { field } = variation;
      const first = { ...variation, baseline: valuesOf(before, field), candidate: valuesOf(after, field), tasks: [] };
      const difference: Difference = found.get(keyOf(variation)) ?? first;
      difference.tasks.push(task);
      found.set(keyOf(variation), difference);
    }
  }
  return [...found.values()];
}

/** What differs among runs that are meant to be alike. */
export function mixturesIn(runs: readonly Conditions[]): Mixture[] {
  const found = new Map<string, Mixture>();
  for (const [task, group] of [[null, runs] as const, ...byTask(runs)]) {
    const differs = (field: string): boolean => valuesOf(group, field).length > 1;
    for (const variation of variationsIn(group, differs)) {
      if (tasksOwn.test(variation.field) === (task === null) || found.has(keyOf(variation))) continue;
      found.set(keyOf(variation), { ...variation, values: valuesOf(group, variation.field), task });
    }
  }
  return [...found.values()];
}

/** The names of the tasks that `runs` have and `others` do not. */
export function tasksOnlyIn(runs: readonly Conditions[], others: readonly Conditions[]): string[] {
  const theirs = byTask(others);
  return [...byTask(runs).keys()].filter((task) => !theirs.has(task));
}

/** Such as: `budget.seconds is 600 in the baseline and 900 in the candidate (task "ledger")`. */
export function describeDifference(
  { field, baseline, candidate, tasks: [task = '', ...more] }: Difference,
  [before, after]: readonly [string, string] = ['in the baseline', 'in the candidate'],
): string {
  const others = more.length > 0 ? `; it differs on ${more.length} more` : '';
  const where = tasksOwn.test(field) ? ` (task ${quote(task)}${others})` : '';
  return `${subjectOf(field)} is ${anyOf(baseline)} ${before} and ${anyOf(candidate)} ${after}${where}`;
}

export function describeMixture({ field, values, task }: Mixture): string {
  return `${subjectOf(field)} is ${anyOf(values)}${task === null ? '' : ` (task ${quote(task)})`}`;
}

function valuesOf(runs: readonly Conditions[], field: string): string[] {
  return [...new Set(runs.flatMap((run) => valueIn(run, field) ?? []))].sort();
}

function variationsIn(runs: readonly Conditions[], differs: (field: string) => boolean): Variation[] {
  const varying = new Set([...new Set(runs.flatMap(({ fields }) => [...fields.keys()]))].filter(differs));
  const chainOf = (field: string): string[] =>
    causesOf(field, runs).flatMap((cause) => (varying.has(cause) ? [cause, ...chainOf(cause)] : []));
  return [...varying].map((field) => ({ field, follows: [...new Set(chainOf(field))] }));
}

/** A budget follows from nothing, not even from a new version of the task that sets it. */
function causesOf(field: string, runs: readonly Conditions[]): string[] {
  const isUnsetInSome = (): boolean => valuesOf(runs, field).includes(unset);
  if (field === 'servedModel' || modelFacts.some((fact) => field === fact)) return ['model'];
  if (modelFacts.some((fact) => field === `judge.${fact}`)) return ['judge.model'];
  if (field.startsWith('agent.')) return ['agent'];
  switch (field) {
    case 'judge.model':
      return runs.every(({ fields }) => [undefined, fields.get('model')].includes(fields.get(field))) ? ['model'] : [];
    // It is on by default for the reference agent alone.
    case 'judge':
      return runs.every(({ fields }) => fields.has('judge') === (fields.get('agent') === '"reference"'))
        ? ['agent']
        : [];
    case 'model':
    case 'lessons':
    case 'compaction':
      return isUnsetInSome() ? ['agent'] : [];
    case 'plan':
      return ['harness'];
    case 'plan.granularity':
    case 'plan.parallelism':
      return isUnsetInSome() ? ['plan.source'] : [];
    case 'image':
    case 'image.id':
      return ['backend', 'task'];
    case 'limitsEnforced':
      return ['backend'];
    default:
      return [];
  }
}

function byTask(runs: readonly Conditions[]): Map<string, Conditions[]> {
  return groupBy(runs, ({ task }) => task);
}

function keyOf({ field, follows }: Variation): string {
  return JSON.stringify([field, follows]);
}

function subjectOf(field: string): string {
  return field === 'task' ? "the task's version" : field;
}

function anyOf(values: readonly string[]): string {
  const shown = values.length > 4 ? [...values.slice(0, 3), `${values.length - 3} others`] : values;
  return shown.join(' or ');
}
