import normalCdf from '@stdlib/stats-base-dists-normal-cdf';
import type { Evidence } from './evidence.ts';
import { differenceOf, leverageOf, meanDifference, type Pair, spreadOf, valuesOf } from './pairs.ts';
import { seededRandom } from './random.ts';
import { boundary, extent, sum, sumOfSquares, withoutNoise } from './summaries.ts';
import { allSwaps, type Swap, sampledSwaps } from './swaps.ts';

export interface Sampling {
  seed: number;
  draws: number;
}

/** Past this many values the permutation distribution is as good as normal. */
const mostRelabelled = 1000;

/** Flipping the sign of a task's difference is swapping its two means. */
export function signFlipTest(pairs: readonly Pair[], sampling: Sampling): Evidence {
  return stratifiedTest(
    pairs.map((pair) => ({ baseline: [0], arm: [differenceOf(pair)] })),
    sampling,
  );
}

/** Relabels runs within each task. The statistic is the mean of the tasks' differences. */
export function stratifiedTest(pairs: readonly Pair[], { seed, draws }: Sampling): Evidence {
  const spread = spreadOf(pairs);
  if (pairs.flatMap(valuesOf).length > mostRelabelled) return normalApproximation(pairs, spread);
  // Tied tasks add few distinct swaps, so taking them first keeps more designs exact.
  const ordered = pairs.toSorted((a, b) => spreadOf([a]) - spreadOf([b]));
  return fromSwaps(allSwaps(ordered, spread) ?? sampledSwaps(ordered, draws, seededRandom(seed)), spread);
}

function fromSwaps(swaps: readonly Swap[], spread: number): Evidence {
  const weightOf = (some: readonly { weight: number }[]) => some.reduce((total, { weight }) => total + weight, 0);
  const total = weightOf(swaps);
  const unchanged = weightOf(swaps.filter(({ size }) => size === 0));
  const crossings = swaps
    .filter(({ size }) => size > 0)
    .map(({ gain, size, weight }) => ({ shift: spread && withoutNoise(gain / size, spread), weight }))
    .sort((a, b) => a.shift - b.shift);
  const reversed = crossings.toReversed();
  const share = (weight: number) => Number((weight / total).toPrecision(12));
  const firstKept = (inwards: typeof crossings, tail: number) => {
    let weight = unchanged;
    if (share(weight) > tail) return undefined;
    return inwards.find((crossing) => {
      weight += crossing.weight;
      return weight / total > tail * (1 + 1e-10);
    })?.shift;
  };
  return {
    higher: share(unchanged + weightOf(crossings.filter(({ shift }) => shift <= 0))),
    lower: share(unchanged + weightOf(crossings.filter(({ shift }) => shift >= 0))),
    bounds: (tail) => [firstKept(crossings, tail) ?? -Infinity, firstKept(reversed, tail) ?? Infinity],
  };
}

function normalApproximation(pairs: readonly Pair[], spread: number): Evidence {
  const estimate = meanDifference(pairs);
  const tasks = pairs.map((pair) => ({
    difference: differenceOf(pair),
    noise: leverageOf(pair) * (sumOfSquares(pair.arm) + sumOfSquares(pair.baseline)),
    freedom: pair.arm.length + pair.baseline.length - 1,
  }));
  const steps = pairs.map((pair) => leverageOf(pair) * spreadOf([pair])).filter((step) => step > 0);
  const continuity = steps.length > 0 ? extent(steps)[0] / 2 : 0;
  const tailAt = (shift: number, side: 1 | -1) => {
    const variance = sum(tasks.map(({ difference, noise, freedom }) => (noise + (difference - shift) ** 2) / freedom));
    const excess = side * pairs.length * (estimate - shift) - continuity;
    return variance > 0 && spread > 0 ? normalCdf(-excess / Math.sqrt(variance), 0, 1) : 1;
  };
  const bound = (tail: number, side: 1 | -1) =>
    boundary((shift) => tailAt(shift, side) > tail, estimate, estimate - 2 * side * spread);
  return { higher: tailAt(0, 1), lower: tailAt(0, -1), bounds: (tail) => [bound(tail, 1), bound(tail, -1)] };
}
