import { groupBy } from '../../group-by.ts';
import { type Proportion, passAtK } from '../../statistics/proportions.ts';
import { extent, sum } from '../../statistics/summaries.ts';
import type { Trial } from '../study.ts';
import { fewestSamples, isInSupport, type Label, labelOf, posteriorOf, rateOf } from './labels.ts';
import { byFlag, type SupportFacts } from './observe.ts';
import type { Row, SupportOptions } from './shapes.ts';

export function solvedIn({ c, n }: Pick<Row, 'c' | 'n'>): Proportion {
  return { count: c, total: n };
}

/** By arm, round and task. `arms` are in order, with the baseline first. */
export function ledgerOf(
  trials: readonly Trial<SupportFacts>[],
  arms: readonly string[],
  { epsilon, k }: SupportOptions,
): Row[] {
  const cells = groupBy(trials, ({ arm, round, task }) => JSON.stringify([arm, round, task]));
  const counted = [...cells.values()].map((repeats) => {
    const { arm, round, task } = repeats[0] as Trial<SupportFacts>;
    const total = (part: (facts: SupportFacts) => number): number =>
      sum(repeats.map(({ facts }) => (facts ? part(facts) : 0)));
    const flags = byFlag((flag) => total((facts) => facts.flags[flag]));
    return {
      arm,
      round,
      task,
      n: total(({ n }) => n),
      c: total(({ c }) => c),
      fitted: total(({ fitted }) => fitted),
      flags,
    };
  });
  counted.sort((a, b) => arms.indexOf(a.arm) - arms.indexOf(b.arm) || a.round - b.round || (a.task < b.task ? -1 : 1));

  const sizes = k ?? usualSizes(extent(counted.map(({ n }) => n))[1]);
  const hasEnough = ({ n }: Pick<Row, 'n'>): boolean => n >= fewestSamples(epsilon);
  const baseline = new Map(
    counted.filter(({ arm, round }) => arm === arms[0] && round === 0).map((row) => [row.task, row]),
  );
  const posteriors = new Map<string, Record<Label, number>>();
  return counted.map((row): Row => {
    const [before, after] = [baseline.get(row.task), solvedIn(row)];
    const own = {
      ...row,
      passAtK: Object.fromEntries(sizes.map((size) => [size, size <= row.n ? passAtK(after, size) : null])),
      p: hasEnough(row) ? rateOf(after) : null,
      inSupport: hasEnough(row) ? isInSupport(after, epsilon) : null,
    };
    if (!before || before === row || !hasEnough(before) || !hasEnough(row))
      return { ...own, label: null, posterior: null };
    // Each is an integral, and few of them differ.
    const counts = [before.c, before.n, row.c, row.n].join();
    const posterior = posteriors.get(counts) ?? posteriorOf(solvedIn(before), after, epsilon);
    posteriors.set(counts, posterior);
    return { ...own, label: labelOf(solvedIn(before), after, epsilon), posterior };
  });
}

function usualSizes(n: number): number[] {
  const sizes = [1];
  for (let size = 4; size < n; size *= 4) sizes.push(size);
  return n > 1 ? [...sizes, n] : sizes;
}
