import { z } from 'zod';
import { sum } from '../statistics/summaries.ts';
import type { Design } from './design.ts';
import type { Cap } from './status.ts';
import { type Sample, sampleOf, type Tally } from './tally.ts';

const estimateSchema = z
  .object({
    expected: z.number(),
    range: z.tuple([z.number(), z.number()]).nullable().describe('Two standard errors either way; null from one run'),
  })
  .nullable();
export type Estimate = z.infer<typeof estimateSchema>;

export const forecastSchema = z.object({
  usd: estimateSchema.describe('In all, if every planned run is made'),
  tokens: estimateSchema,
  secondsLeft: estimateSchema,
  finishAt: z.iso.datetime().nullable().describe('If it goes on from now, and no cap or early stop ends it'),
});
export type Forecast = z.infer<typeof forecastSchema>;

export interface Progress {
  tallies: readonly Tally[];
  /** By the attempts that have ended. One that is under way is reckoned whole, with those to come. */
  settled: { usd: number; tokens: number };
  /** How many runs the workers take at once. */
  places: number;
}

/** From each arm's scored runs. A figure is null while an arm with runs to come has none to go by. */
export function forecastOf({ arms, concurrency }: Design, { tallies, settled, places }: Progress, now: Date): Forecast {
  const pending = tallies.filter(({ standing }) => standing === 'pending');
  const estimate = (cap: Cap, scale: (toCome: number) => number): Estimate => {
    const parts = pending.flatMap(({ arm, count: runs, open }) => {
      const sample = sampleOf(tallies, arm, cap);
      // A run under way has on average half of its time behind it.
      return sample ? { runs: cap === 'wallSeconds' ? runs - open / 2 : runs, sample } : [];
    });
    if (parts.length < pending.length) return null;
    const toCome = sum(parts.map(({ runs, sample }) => runs * sample.mean));
    const spread = 2 * Math.sqrt(sum(parts.map(({ runs, sample }) => varianceOf(runs, sample))));
    const hasSpread = parts.every(({ sample }) => sample.count > 1);
    return {
      expected: scale(toCome),
      range: hasSpread ? [scale(Math.max(0, toCome - spread)), scale(toCome + spread)] : null,
    };
  };

  const atOnce = Math.max(1, Math.min(concurrency, places, sum(pending.map(({ count }) => count))));
  const secondsLeft = estimate('wallSeconds', (seconds) => Math.ceil(seconds / atOnce));
  const isPriced = arms.every(({ priced }) => priced);
  return {
    usd: isPriced ? estimate('usd', (usd) => Number((settled.usd + usd).toPrecision(6))) : null,
    tokens: estimate('tokens', (tokens) => Math.round(settled.tokens + tokens)),
    secondsLeft,
    finishAt: secondsLeft && new Date(now.getTime() + secondsLeft.expected * 1000).toISOString(),
  };
}

/** Of the sum of the runs to come: their own scatter, and that of the mean which they are reckoned by. */
function varianceOf(runs: number, { count, deviation }: Sample): number {
  return deviation ** 2 * (runs + runs ** 2 / count);
}
