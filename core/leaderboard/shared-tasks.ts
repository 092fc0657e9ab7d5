export type Preference = 'tasks' | 'setups' | 'both';

/**
 * The tasks over which set-ups are ranked together, given the tasks that each has.
 *
 * What all of them share is often nothing, since one trial on one task is a set-up too. So this looks, greedily, for
 * the largest full block of set-ups by tasks that has at least two set-ups. Scores play no part in the choice.
 */
export function sharedTasks(tasksOfSetups: readonly ReadonlySet<string>[], prefer: Preference): string[] {
  let best = { tasks: [] as string[], merit: [0, 0, 0] };
  for (const start of tasksOfSetups) {
    const likest = tasksOfSetups
      .map((tasks) => ({ tasks, overlap: [...tasks].filter((task) => start.has(task)).length }))
      .sort((a, b) => b.overlap - a.overlap);
    let [shared, setups] = [[...start], 0];
    for (const { tasks } of likest) {
      const left = shared.filter((task) => tasks.has(task));
      if (left.length === 0) continue;
      [shared, setups] = [left, setups + 1];
      const first = { tasks: shared.length, setups, both: shared.length * setups }[prefer];
      const merit = [Math.min(setups, 2), first, shared.length * setups];
      const lead = merit.map((value, at) => value - (best.merit[at] ?? 0)).find(Boolean) ?? 0;
      if (lead > 0) best = { tasks: shared, merit };
    }
  }
  return best.tasks;
}
