import gammaln from '@stdlib/math-base-special-gammaln';
import normalQuantile from '@stdlib/stats-base-dists-normal-quantile';
import type { Tails } from './evidence.ts';
import { type Bounds, sum } from './summaries.ts';

export interface Proportion {
  count: number;
  total: number;
}

export function logChoose(total: number, count: number): number {
  return gammaln(total + 1) - gammaln(count + 1) - gammaln(total - count + 1);
}

export function wilson({ count, total }: Proportion, level: number): Bounds {
  const z = normalQuantile((1 + level) / 2, 0, 1);
  const centre = (count + z ** 2 / 2) / (total + z ** 2);
  const reach = (z * Math.sqrt((count * (total - count)) / total + z ** 2 / 4)) / (total + z ** 2);
  return [count === 0 ? 0 : centre - reach, count === total ? 1 : centre + reach];
}

/** For the arm's rate minus the baseline's. */
export function newcombe(arm: Proportion, baseline: Proportion, level: number): Bounds {
  const [a, b] = [arm.count / arm.total, baseline.count / baseline.total];
  const [[aLow, aHigh], [bLow, bHigh]] = [wilson(arm, level), wilson(baseline, level)];
  return [a - b - Math.hypot(a - aLow, bHigh - b), a - b + Math.hypot(aHigh - a, b - bLow)];
}

/** Two-sided, it counts every table that is no likelier than the observed one. */
export function fisher(arm: Proportion, baseline: Proportion, alternative: keyof Tails | 'two-sided'): number {
  const yeses = arm.count + baseline.count;
  const all = logChoose(arm.total + baseline.total, yeses);
  const chance = (count: number) =>
    Math.exp(logChoose(arm.total, count) + logChoose(baseline.total, yeses - count) - all);
  const fewest = Math.max(0, yeses - baseline.total);
  const chances = Array.from({ length: Math.min(yeses, arm.total) - fewest + 1 }, (_, index) => chance(fewest + index));
  const observed = chance(arm.count) * (1 + 1e-7);
  const extreme = {
    higher: chances.slice(arm.count - fewest),
    lower: chances.slice(0, arm.count - fewest + 1),
    'two-sided': chances.filter((other) => other <= observed),
  };
  return Math.min(1, sum(extreme[alternative]) / sum(chances));
}

/** The chance that k of a task's runs, drawn without replacement, all pass. */
export function passHatK({ count, total }: Proportion, k: number): number {
  return count < k ? 0 : Math.exp(logChoose(count, k) - logChoose(total, k));
}

/** The chance that any of them does. */
export function passAtK({ count, total }: Proportion, k: number): number {
  return 1 - passHatK({ count: total - count, total }, k);
}
