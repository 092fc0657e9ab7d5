import { z } from 'zod';

export const standingSchema = z
  .enum(['scored', 'partial', 'errored', 'cancelled', 'pending'])
  .describe('`partial` has a score that is no whole measurement: checks were not run, or an operator steered it');
export type Standing = z.infer<typeof standingSchema>;

export const ledgerSchema = z
  .object({
    planned: z.int().describe('The sum of the other five'),
    scored: z.int(),
    partial: z.int(),
    errored: z.int(),
    cancelled: z.int(),
    pending: z.int(),
  })
  .meta({ id: 'Ledger' });
export type Ledger = z.infer<typeof ledgerSchema>;

/** One planned run, whether Proctor's or another harness's. Every report is made from a list of these. */
export interface Observation {
  task: string;
  arm: string;
  standing: Standing;
  /** The metric. Null unless the run is scored, and for a scored run that the metric does not apply to. */
  value: number | null;
  /** Whether it solved its task. */
  passed: boolean | null;
  usd: number | null;
  tokens: number | null;
  seconds: number | null;
  assisted: readonly ('judge' | 'operator' | 'rescue')[];
  /** Earlier attempts that infrastructure ended. */
  retries: number;
  /** The run's id, or the place of a row in its file. */
  run: string | null;
  /** Why it is not scored. */
  reason: string | null;
}

export function ledgerOf(counts: readonly { standing: Standing; count?: number }[]): Ledger {
  const ledger = { planned: 0, scored: 0, partial: 0, errored: 0, cancelled: 0, pending: 0 };
  for (const { standing, count = 1 } of counts) {
    ledger.planned += count;
    ledger[standing] += count;
  }
  return ledger;
}
