import { meanOf } from '../analysis/arm-report.ts';
import { measure } from '../analysis/metrics.ts';
import type { Attempt } from '../comparison/attempts.ts';
import { groupBy } from '../group-by.ts';
import { tidy } from '../score.ts';
import { meanInterval } from '../statistics/mean-interval.ts';
import { mean } from '../statistics/summaries.ts';
import { type Estimate, fewestRanked, type Group, leaderboardLevel, type ScoreName } from './shapes.ts';

/** Pools the valid ones of a set-up's attempts. */
export function groupOf(setup: string, attempts: readonly Attempt[]): Group {
  const valid = attempts.filter(isValid);
  const byTask = [...groupBy(valid, ({ task }) => task.digest).values()];
  const helped = (helper: 'judge' | 'rescue'): number =>
    valid.filter(({ result }) => result.assisted.includes(helper)).length;
  return {
    setup,
    rank: null,
    n: valid.length,
    excluded: attempts.length - valid.length,
    composite: estimate(byTask, 'score'),
    functional: estimate(byTask, 'functional'),
    unassisted: estimate(byTask, 'unassisted'),
    assisted: { judge: helped('judge'), rescue: helped('rescue') },
    usd: meanOf(valid.map(({ result }) => result.usd)),
  };
}

export function isValid({ flaw }: Attempt): boolean {
  return flaw === null;
}

/** Best first, and then the indicative groups in the same order. */
export function ranked<Row extends Group>(groups: readonly Row[], rankBy: ScoreName): Row[] {
  const scoreOf = (group: Row): number => group[rankBy]?.mean ?? -1;
  const isRanked = (group: Row): boolean => (group[rankBy]?.n ?? 0) >= fewestRanked;
  const sorted = groups.toSorted(
    (a, b) =>
      Number(isRanked(b)) - Number(isRanked(a)) ||
      scoreOf(b) - scoreOf(a) ||
      b.n - a.n ||
      a.setup.localeCompare(b.setup),
  );
  const scores = sorted.map(scoreOf);
  return sorted.map((group) => ({ ...group, rank: isRanked(group) ? scores.indexOf(scoreOf(group)) + 1 : null }));
}

function estimate(byTask: readonly Attempt[][], metric: string): Estimate {
  const values = byTask
    .map((attempts) => attempts.flatMap(({ result }) => measure(result, metric) ?? []))
    .filter(({ length }) => length > 0);
  if (values.length === 0) return null;
  const interval = meanInterval(values, { level: leaderboardLevel, range: [0, 1] });
  return { n: values.flat().length, mean: tidy(mean(values.map(mean))), interval };
}
