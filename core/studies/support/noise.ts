import { logChoose, type Proportion } from '../../statistics/proportions.ts';
import { sum } from '../../statistics/summaries.ts';
import { type Label, labelOf } from './labels.ts';

/**
 * The chance of each label if both checkpoints had one rate on the task. Its solved candidates would then fall between
 * them as in a shuffle, whatever that rate is, so this needs no prior.
 */
export function chanceByNoise(before: Proportion, after: Proportion, epsilon: number): Record<Label, number> {
  const solved = before.count + after.count;
  const shuffles = logChoose(before.total + after.total, solved);
  const chances = { gained: 0, lost: 0, sharpened: 0, unchanged: 0 };
  for (let count = Math.max(0, solved - before.total); count <= Math.min(solved, after.total); count += 1) {
    const label = labelOf({ ...before, count: solved - count }, { ...after, count }, epsilon);
    chances[label] += Math.exp(logChoose(after.total, count) + logChoose(before.total, solved - count) - shuffles);
  }
  return chances;
}

/** That at least `count` of some independent events happen. */
export function chanceOfAtLeast(count: number, chances: readonly number[]): number {
  if (count === 0) return 1;
  // The chance of each number below `count`. What rises past them is added up, which keeps a small tail exact.
  let below = [1, ...Array<number>(count - 1).fill(0)];
  const reached = chances.map((chance) => {
    const rising = (below.at(-1) ?? 0) * chance;
    below = below.map((held, at) => held * (1 - chance) + (below[at - 1] ?? 0) * chance);
    return rising;
  });
  return Math.min(1, sum(reached));
}
