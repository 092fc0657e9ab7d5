import tQuantile from '@stdlib/stats-base-dists-t-quantile';
import { studentReach } from './mean-interval.ts';
import { differenceOf, meanDifference, type Pair } from './pairs.ts';
import type { Sampling } from './permutation.ts';
import { seededRandom } from './random.ts';
import { type Bounds, mean, variance } from './summaries.ts';

export function pairedT(pairs: readonly Pair[]): { t: number; degreesOfFreedom: number } | null {
  const error = Math.sqrt(variance(pairs.map(differenceOf)) / pairs.length);
  return error > 0 ? { t: meanDifference(pairs) / error, degreesOfFreedom: pairs.length - 1 } : null;
}

/** The arm's mean over the baseline's, with an interval by the delta method on its logarithm. */
export function ratioOfMeans(pairs: readonly Pair[], level: number): { ratio: number; bounds: Bounds | null } | null {
  const [above, below] = [mean(pairs.map(({ arm }) => mean(arm))), mean(pairs.map(({ baseline }) => mean(baseline)))];
  if (!(below > 0)) return null;
  const ratio = above / below;
  const reach = above > 0 ? logReach(pairs, above, below, (1 - level) / 2) : null;
  const bounds: Bounds | null = reach === null ? null : [ratio * Math.exp(-reach), ratio * Math.exp(reach)];
  return { ratio, bounds: bounds?.every(Number.isFinite) ? bounds : null };
}

function logReach(pairs: readonly Pair[], above: number, below: number, tail: number): number | null {
  const [only] = pairs;
  if (!only || pairs.length > 1)
    return studentReach(
      pairs.map(({ arm, baseline }) => mean(arm) / above - mean(baseline) / below),
      tail,
    );
  const freedom = Math.min(only.arm.length, only.baseline.length) - 1;
  const relative = (values: readonly number[]) => variance(values) / values.length / mean(values) ** 2;
  return freedom > 0 ? tQuantile(1 - tail, freedom) * Math.sqrt(relative(only.arm) + relative(only.baseline)) : null;
}

/** Resamples tasks; if there is only one, each arm's runs. */
export function percentileBootstrap(pairs: readonly Pair[], level: number, { seed, draws }: Sampling): Bounds {
  const random = seededRandom(seed);
  const resampledMean = (values: readonly number[]) =>
    values.reduce((total) => total + (values[Math.floor(random() * values.length)] ?? 0), 0) / values.length;
  const [only] = pairs;
  const differences = pairs.map(differenceOf);
  const length = Math.min(draws, Math.max(1000, Math.floor(1e7 / pairs.length)));
  const means = Float64Array.from({ length }, () =>
    only && pairs.length === 1 ? resampledMean(only.arm) - resampledMean(only.baseline) : resampledMean(differences),
  ).sort();
  const outside = Math.floor(((1 - level) / 2) * length);
  return [means[outside] ?? 0, means[length - 1 - outside] ?? 0];
}
