import type { Bounds } from './summaries.ts';

/** One-sided p-values: that the arm is higher, and that it is lower. */
export interface Tails {
  higher: number;
  lower: number;
}

/** What a test makes of a difference. */
export interface Evidence extends Tails {
  /** The differences that are not rejected at `tail` on either side. Infinite where none is. */
  bounds(tail: number): Bounds;
}

export function pValue({ higher, lower }: Tails, alternative: keyof Tails | 'two-sided'): number {
  return Math.min(1, { higher, lower, 'two-sided': 2 * Math.min(higher, lower) }[alternative]);
}
