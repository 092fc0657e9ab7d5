import { tidy } from '../score.ts';
import { sum } from '../statistics/summaries.ts';
import type { Design } from './design.ts';
import type { Caps } from './spec.ts';
import { type Cap, capNames } from './status.ts';
import { type Spent, sampleOf, type Tally } from './tally.ts';

/** A run that is under way or that its group is owed, and what it has spent. */
export interface Commitment {
  arm: string;
  usd: number;
  tokens: number;
}

export function reachedCap(caps: Caps, spent: Spent): Cap | null {
  return capNames.find((cap) => spent[cap] >= (caps[cap] ?? Number.POSITIVE_INFINITY)) ?? null;
}

export function isTighter(caps: Caps, before: Caps): boolean {
  return capNames.some((cap) => (caps[cap] ?? Number.POSITIVE_INFINITY) < (before[cap] ?? Number.POSITIVE_INFINITY));
}

/**
 * The cap that one more group would be likely to pass. Beside other work each run is reckoned at its arm's mean plus a
 * deviation, and with no figure to go by the group must wait. Alone it is reckoned at the mean, and gets the doubt.
 */
export function capInTheWay(
  { arms, budget, concurrency }: Pick<Design, 'arms' | 'budget' | 'concurrency'>,
  tallies: readonly Tally[],
  spent: Spent,
  commitments: readonly Commitment[],
): Cap | null {
  const isAlone = commitments.length === 0;
  const costOf = (name: string, cap: 'usd' | 'tokens'): number => {
    const sample = sampleOf(tallies, name, cap);
    const own = arms.find((arm) => arm.name === name)?.spec.budget?.[cap] ?? Number.POSITIVE_INFINITY;
    if (isAlone) return sample?.mean ?? 0;
    return sample ? sample.mean + sample.deviation : own;
  };
  const toCome = (cap: Cap): number => {
    if (cap === 'wallSeconds') {
      const seconds = arms.map(({ name }) => sampleOf(tallies, name, cap)?.mean ?? 0);
      return Math.max(...seconds, sum(seconds) / concurrency);
    }
    const owed = commitments.map((run) => Math.max(0, costOf(run.arm, cap) - run[cap]));
    return sum([...owed, ...arms.map(({ name }) => costOf(name, cap))]);
  };
  return capNames.find((cap) => budget[cap] !== undefined && tidy(spent[cap] + toCome(cap)) > budget[cap]) ?? null;
}
