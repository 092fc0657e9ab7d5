import { type Conditions, describeDifference, differencesBetween } from '../comparison/differences.ts';
import type { Design } from '../experiments/design.ts';
import { groupBy } from '../group-by.ts';
import { quote } from '../parse.ts';
import { someOf } from '../text.ts';
import type { Change } from './night.ts';

export interface Circumstances {
  design: Design;
  proctorVersion: string;
  /** Those of each arm's scored runs. */
  conditions: ReadonlyMap<string, readonly Conditions[]>;
}

const namesShown = 10;

/** Everything but chance that could explain a difference between two nights. */
export function changesBetween(before: Circumstances, tonight: Circumstances): Change[] {
  const [earlier, later] = [settingsOf(before), settingsOf(tonight)];
  const settings = [...new Set([...earlier.keys(), ...later.keys()])].flatMap((field) => {
    const [was = 'none', is = 'none'] = [earlier.get(field), later.get(field)];
    return was === is ? [] : { field, arms: [], summary: `${field} is ${was} before and ${is} tonight` };
  });
  return [...gridChanges(before.design, tonight.design), ...armChanges(before, tonight), ...settings];
}

function gridChanges(before: Design, tonight: Design): Change[] {
  type Named = readonly { name: string }[];
  const onlyIn = (these: Named, those: Named): Named => {
    const theirs = new Set(those.map(({ name }) => name));
    return these.filter(({ name }) => !theirs.has(name));
  };
  const digests = new Map(before.tasks.map(({ name, digest }) => [name, digest]));
  const edited = tonight.tasks.filter(({ name, digest }) => (digests.get(name) ?? digest) !== digest);
  const found: [field: string, what: string, Named][] = [
    ['task', 'tasks with new contents, left out of the comparison', edited],
    ['tasks', 'tasks added', onlyIn(tonight.tasks, before.tasks)],
    ['tasks', 'tasks gone', onlyIn(before.tasks, tonight.tasks)],
    ['arms', 'arms added', onlyIn(tonight.arms, before.arms)],
    ['arms', 'arms gone', onlyIn(before.arms, tonight.arms)],
  ];
  return found.flatMap(([field, what, items]) =>
    items.length > 0 ? { field, arms: [], summary: `${what}: ${listOf(items.map(({ name }) => name))}` } : [],
  );
}

/** A change that several arms share is named once. */
function armChanges(before: Circumstances, tonight: Circumstances): Change[] {
  const found = [...tonight.conditions].flatMap(([arm, conditions]) =>
    differencesBetween(before.conditions.get(arm) ?? [], conditions)
      .filter(({ field, follows }) => ![field, ...follows].includes('task'))
      .map((difference) => ({ arm, ...difference, text: describeDifference(difference, ['before', 'tonight']) })),
  );
  return [...groupBy(found, ({ text }) => text)].map(([text, same]) => {
    const arms = [...new Set(same.map(({ arm }) => arm))];
    return { field: same[0]?.field ?? '', arms, summary: `in ${listOf(arms)}, ${text}` };
  });
}

function settingsOf({ design, proctorVersion }: Circumstances): Map<string, string> {
  const { tasks: _tasks, arms: _arms, budget, ...options } = design;
  const caps = Object.entries(budget).map(([cap, amount]) => [`experiment.budget.${cap}`, amount] as const);
  const settings = [...Object.entries({ proctorVersion, ...options }), ...caps];
  return new Map(settings.flatMap(([field, value]) => (value === undefined ? [] : [[field, JSON.stringify(value)]])));
}

export function listOf(names: readonly string[]): string {
  const quoted = names.map((name) => quote(name));
  return someOf(quoted, namesShown);
}
