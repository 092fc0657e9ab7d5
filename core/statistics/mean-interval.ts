import betaQuantile from '@stdlib/stats-base-dists-beta-quantile';
import tQuantile from '@stdlib/stats-base-dists-t-quantile';
import { type Bounds, extent, mean, type Range, sum, sumOfSquares, variance } from './summaries.ts';

/**
 * For the mean of the tasks' means. Tasks are the units; if there is only one, its runs are, and the interval is for
 * that task. Null with no values, and for a metric with no range whose values do not vary.
 */
export function meanInterval(
  valuesByTask: readonly (readonly number[])[],
  { level, range }: { level: number; range: Range | null },
): Bounds | null {
  const tasks = valuesByTask.filter((values) => values.length > 0);
  const units = tasks.length > 1 ? tasks.map(mean) : tasks.flat();
  const tail = (1 - level) / 2;
  if (units.length === 0) return null;
  if (range) return [boundTowards(range[0], units, tail), boundTowards(range[1], units, tail)];
  const reach = studentReach(units, tail);
  return reach > 0 ? [mean(units) - reach, mean(units) + reach] : null;
}

/** Half the width of Student's interval for a mean. */
export function studentReach(values: readonly number[], tail: number): number {
  const error = Math.sqrt(variance(values) / values.length);
  return error > 0 ? tQuantile(1 - tail, values.length - 1) * error : 0;
}

/**
 * Gaffke's bound on a mean: a quantile of the randomly weighted mean of the values and of one more, unseen, at `edge`.
 * The quantile is that of the beta distribution with the same moments, which for yes/no values is Clopper and Pearson's.
 */
export function boundTowards(edge: number, values: readonly number[], tail: number, unseen = 1): number {
  const [least, most] = extent(values);
  const start = edge - least > most - edge ? least : most;
  if (start === edge) return edge;
  const shares = values.map((value) => (value - start) / (edge - start));
  const count = values.length + unseen;
  const centre = (sum(shares) + unseen) / count;
  const spread = (sumOfSquares(shares, centre) + unseen * (1 - centre) ** 2) / count / (count + 1);
  const size = (centre * (1 - centre)) / spread - 1;
  return start + (edge - start) * betaQuantile(1 - tail, centre * size, (1 - centre) * size);
}
