import { quote, suggest } from '../parse.ts';
import { studyOf } from '../studies/studies.ts';
import type { Design } from './design.ts';
import type { Slot } from './grid.ts';
import { refuse } from './templates.ts';

/* Within one arm and repeat, a chain's tasks run in order, and the study may pass something on from each to the next. */

type Chained = Pick<Design, 'chains' | 'tasks'>;

/** The digests of the tasks that come before this one in its chain, in order. */
export function tasksBefore({ chains = [], tasks }: Chained, digest: string): string[] {
  const name = chains.length > 0 ? tasks.find((task) => task.digest === digest)?.name : undefined;
  const chain = chains.find((names) => name !== undefined && names.includes(name)) ?? [];
  const earlier = chain.slice(0, chain.indexOf(name ?? ''));
  return earlier.flatMap((each) => tasks.find((task) => task.name === each)?.digest ?? []);
}

export function waitsForChain(design: Chained, { task, arm, repeat }: Slot, pending: readonly Slot[]): boolean {
  const before = tasksBefore(design, task);
  return (
    before.length > 0 &&
    pending.some((other) => other.arm === arm && other.repeat === repeat && before.includes(other.task))
  );
}

export function checkChains({ chains, tasks, study, earlyStopping }: Design): void {
  if (!chains) return;
  if (!study || !studyOf(study).carry) refuse('chains', 'only a memory study passes anything along one');
  if (!studyOf(study).followUp?.spec(study)) refuse('chains', 'nothing would pass along them; set study.harvest.model');
  if (earlyStopping) refuse('earlyStopping', 'it takes tasks in random order, and chains fix one');
  const [names, chained] = [tasks.map(({ name }) => name), chains.flat()];
  for (const [index, name] of chained.entries()) {
    if (!names.includes(name)) refuse('chains', `no task is named ${quote(name)}; ${suggest(name, names)}`);
    if (chained.indexOf(name) !== index) refuse('chains', `${quote(name)} is there twice`);
  }
}
