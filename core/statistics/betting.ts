import type { Evidence, Tails } from './evidence.ts';
import { boundary, mean, sum, tally } from './summaries.ts';

/** Money is split evenly among gamblers who each stake one of these fractions of what they have, on every task. */
export const stakes = [0.05, 0.15, 0.25, 0.35, 0.45, 0.55, 0.65, 0.75, 0.85, 0.95];

/**
 * Bets that differences between `-width` and `width` average more than `shift`, and that they average less. If they
 * do not, the bets are fair at best, and by Ville's inequality the chance of ever multiplying the money by 1/p is at
 * most p, however often one looks.
 */
export class Bets {
  readonly #gamblers = stakes.map((stake) => ({ stake, higher: 0, lower: 0 }));
  readonly #shift: number;
  readonly #width: number;

  constructor(shift: number, width: number) {
    this.#shift = shift;
    this.#width = width;
  }

  settle(difference: number, times = 1): void {
    const excess = difference - this.#shift;
    for (const gambler of this.#gamblers) {
      gambler.higher += times * Math.log1p((gambler.stake * excess) / (this.#width + this.#shift));
      gambler.lower += times * Math.log1p((-gambler.stake * excess) / (this.#width - this.#shift));
    }
  }

  get tails(): Tails {
    const p = (side: keyof Tails) =>
      Math.min(1, stakes.length / sum(this.#gamblers.map((logs) => Math.exp(logs[side]))));
    return { higher: p('higher'), lower: p('lower') };
  }
}

/** Valid at whichever task the experiment stopped. */
export function bettingTest(differences: readonly number[], width: number): Evidence {
  const counts = tally(differences);
  const tailsAt = (shift: number) => {
    const bets = new Bets(shift, width);
    for (const [difference, times] of counts) bets.settle(difference, times);
    return bets.tails;
  };
  const bound = (side: keyof Tails, edge: number, tail: number) =>
    Math.abs(edge - mean(differences)) < 1e-9 * width
      ? edge
      : boundary((shift) => tailsAt(shift)[side] > tail, mean(differences), edge);
  return { ...tailsAt(0), bounds: (tail) => [bound('higher', -width, tail), bound('lower', width, tail)] };
}
