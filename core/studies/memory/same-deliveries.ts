import { groupBy } from '../../group-by.ts';
import { quote } from '../../parse.ts';
import { count } from '../../render/figures.ts';
import type { Chains, StudyArm } from '../study.ts';

export interface Deliveries {
  task: string;
  /** Null where that is not known. */
  textFor(arm: StudyArm): string | null;
}

/** Where two arms are told the same, a difference between them cannot be the memory's. `of` is how many tasks there are. */
export function sameDeliveries(arms: readonly StudyArm[], tasks: readonly Deliveries[], of: number): string[] {
  const alike = tasks.flatMap(({ task, textFor }) => {
    const told = arms.flatMap((arm) => {
      const text = textFor(arm);
      return text === null ? [] : { ...arm, text };
    });
    return (
      [...groupBy(told, ({ text }) => text).values()]
        // Arms of one `memory` are meant to be alike in it.
        .filter((group) => new Set(group.map(({ spec }) => spec.memory)).size > 1)
        .map((group) => ({ task, names: new Intl.ListFormat('en-GB').format(group.map(({ name }) => quote(name))) }))
    );
  });
  return [...groupBy(alike, ({ names }) => names)].map(([names, same]) => {
    const some = `${count(same.length, 'task')}, such as ${quote(same[0]?.task ?? '')}`;
    return `Arms ${names} are delivered the same text on ${same.length === of ? 'every task' : some}.`;
  });
}

/** The tasks of chains but their first. What those are told depends on what is harvested, and so is not known beforehand. */
export function laterTasks(chains: Chains = []): Set<string> {
  return new Set(chains.flatMap((chain) => chain.slice(1)));
}
