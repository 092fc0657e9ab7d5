import { leverageOf, type Pair } from './pairs.ts';
import type { Random } from './random.ts';

/**
 * A relabelling of runs. If the arm were the baseline plus `shift`, it would lower the sum of the tasks' differences
 * by `gain - size * shift`. So one list of them tests every shift, which gives the interval as well as the p-value.
 */
export interface Swap {
  size: number;
  gain: number;
  weight: number;
}

/** Enough for the 2^16 relabellings of sixteen tasks, and for far more runs when values repeat. */
const exactSteps = 2 ** 17;
const none: Swap = { size: 0, gain: 0, weight: 1 };

/** Every relabelling within tasks, with like ones merged. Null if there are too many. */
export function allSwaps(pairs: readonly Pair[], spread: number): Swap[] | null {
  let steps = 0;
  const combine = (first: readonly Swap[] | null, second: readonly Swap[] | null): Swap[] | null => {
    if (!first || !second) return null;
    steps += first.length * second.length;
    return steps > exactSteps ? null : convolve(first, second, spread);
  };
  const subsets = (values: readonly number[]) =>
    values.reduce<Swap[] | null>((all, gain) => combine(all, [none, { size: 1, gain, weight: 1 }]), [none]);
  const ofTask = (pair: Pair): Swap[] | null => {
    const [leaving, arriving] = [subsets(pair.arm), subsets(pair.baseline)];
    if (!leaving || !arriving || leaving.length * arriving.length > 4 * exactSteps) return null;
    const leverage = leverageOf(pair);
    const swaps = leaving.flatMap(({ size, gain, weight }) =>
      arriving
        .filter((other) => other.size === size)
        .map((other) => ({
          size: size * leverage,
          gain: (gain - other.gain) * leverage,
          weight: weight * other.weight,
        })),
    );
    const total = swaps.reduce((all, { weight }) => all + weight, 0);
    return convolve(swaps, [{ ...none, weight: 1 / total }], spread);
  };
  return pairs.reduce<Swap[] | null>((all, pair) => all && combine(all, ofTask(pair)), [none]);
}

function convolve(first: readonly Swap[], second: readonly Swap[], spread: number): Swap[] {
  const merged: Swap[] = [];
  const bySize = new Map<number, Map<number, Swap>>();
  for (const a of first) {
    for (const b of second) {
      const swap = { size: a.size + b.size, gain: a.gain + b.gain, weight: a.weight * b.weight };
      const sizeKey = Math.round(swap.size * 1e6);
      const gainKey = Math.round((swap.gain / (spread || 1)) * 1e12);
      const byGain = bySize.get(sizeKey) ?? new Map<number, Swap>();
      const like = byGain.get(gainKey);
      if (like) {
        like.weight += swap.weight;
      } else {
        bySize.set(sizeKey, byGain.set(gainKey, swap));
        merged.push(swap);
      }
    }
  }
  return merged;
}

/** Random relabellings and the observed one, whose presence keeps the test's level exact. */
export function sampledSwaps(pairs: readonly Pair[], count: number, random: Random): Swap[] {
  const swaps = Array.from({ length: count - 1 }, () => ({ ...none }));
  for (const pair of pairs) {
    const { arm, baseline } = pair;
    const leverage = leverageOf(pair);
    for (const swap of swaps) {
      let [places, runs] = [arm.length, arm.length + baseline.length];
      for (const value of arm) {
        if (random() * runs-- < places) places--;
        else swap.gain += value * leverage;
      }
      swap.size += places * leverage;
      for (const value of baseline) {
        if (places === 0) break;
        if (places === runs || random() * runs < places) {
          places--;
          swap.gain -= value * leverage;
        }
        runs--;
      }
    }
  }
  return [none, ...swaps];
}
