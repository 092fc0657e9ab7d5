import normalQuantile from '@stdlib/stats-base-dists-normal-quantile';
import { boundTowards } from './mean-interval.ts';
import { differenceOf, meanDifference, type Pair, valuesOf } from './pairs.ts';
import { type Bounds, extent, mean, type Range, sum, sumOfSquares, tally } from './summaries.ts';

/*
 * A permutation test takes ties at face value: ten tied tasks would give the interval [0, 0]. These widen its bounds by
 * what the runs cannot rule out, in proportion to the share of ties, and leave data with no ties alone.
 */

export function widenAcrossTasks(bounds: Bounds, pairs: readonly Pair[], range: Range, tail: number): Bounds {
  const width = range[1] - range[0];
  const differences = pairs.map(differenceOf);
  const [, commonest] = extent([...tally(differences.map((value) => Math.round((value / width) * 1e9))).values()]);
  if (commonest < 2) return bounds;
  const towards = (edge: number) => boundTowards(edge, differences, tail, commonest / pairs.length);
  return widen(bounds, [towards(-width), towards(width)], meanDifference(pairs) * tail ** (1 / pairs.length));
}

/** Agresti and Coull's added runs at both ends of the range, spread over the tasks. */
export function widenWithinTasks(bounds: Bounds, pairs: readonly Pair[], range: Range, tail: number): Bounds {
  const counts = pairs.flatMap((pair) => [...tally(valuesOf(pair)).values()]);
  const tied = sum(counts.filter((count) => count > 1)) / sum(counts);
  if (tied === 0) return bounds;
  const z = normalQuantile(1 - tail, 0, 1);
  const added = (tied * Math.max(1, z ** 2 / 2)) / pairs.length;
  const shrink = (values: readonly number[]) => {
    const count = values.length + 2 * added;
    const centre = (sum(values) + added * sum(range)) / count;
    return {
      centre,
      variance: (sumOfSquares(values, centre) + added * sumOfSquares(range, centre)) / count / (count - 1),
    };
  };
  const tasks = pairs.map(({ arm, baseline }) => [shrink(arm), shrink(baseline)] as const);
  const centre = mean(tasks.map(([arm, baseline]) => arm.centre - baseline.centre));
  const reach = (z * Math.sqrt(sum(tasks.map(([arm, baseline]) => arm.variance + baseline.variance)))) / pairs.length;
  return widen(bounds, [centre - reach, centre + reach], meanDifference(pairs) * tail ** (2 / sum(counts)));
}

/**
 * The test of no difference is exact with ties too, so a bound that excludes zero is never taken across it. It goes
 * as far as `diluted`: the estimate, if as many units as could have been missed showed no difference.
 */
function widen([low, high]: Bounds, [lower, higher]: Bounds, diluted: number): Bounds {
  return [
    Math.min(low, low > 0 && lower <= 0 ? diluted : lower),
    Math.max(high, high < 0 && higher >= 0 ? diluted : higher),
  ];
}
