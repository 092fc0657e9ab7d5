import { extent, mean, withoutNoise } from './summaries.ts';

/** Two arms' values on one task. Neither is empty. */
export interface Pair {
  baseline: readonly number[];
  arm: readonly number[];
}

export function differenceOf({ baseline, arm }: Pair): number {
  const reference = mean(baseline);
  return withoutNoise(mean(arm) - reference, reference);
}

export function meanDifference(pairs: readonly Pair[]): number {
  const differences = pairs.map(differenceOf);
  return withoutNoise(mean(differences), mean(differences.map(Math.abs)));
}

export function valuesOf({ baseline, arm }: Pair): number[] {
  return [...baseline, ...arm];
}

export function spreadOf(pairs: readonly Pair[]): number {
  const [least, most] = extent(pairs.flatMap(valuesOf));
  return withoutNoise(most - least, most);
}

/** How far a task's difference moves when a swap of two runs moves one unit from one arm to the other. */
export function leverageOf({ baseline, arm }: Pair): number {
  return 1 / baseline.length + 1 / arm.length;
}
