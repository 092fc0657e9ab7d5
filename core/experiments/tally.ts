import type { Standing } from '../analysis/observation.ts';
import type { Cap } from './status.ts';

/** Of an arm's runs so far. */
export interface Sample {
  count: number;
  mean: number;
  deviation: number;
}

/** An arm's cells of one standing. */
export interface Tally extends Record<Cap, Sample | null> {
  arm: string;
  standing: Standing;
  count: number;
  open: number;
  retries: number;
}

export type Spent = Record<Cap, number>;

/** What a scored run of the arm has taken; null until there is one. */
export function sampleOf(tallies: readonly Tally[], arm: string, cap: Cap): Sample | null {
  return tallies.find((tally) => tally.arm === arm && tally.standing === 'scored')?.[cap] ?? null;
}
