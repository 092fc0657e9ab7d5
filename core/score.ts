import { z } from 'zod';
import type { CheckRecord, CheckStatus } from './check.ts';
import { sum } from './statistics/summaries.ts';

export const scoreSchema = z
  .object({
    earned: z.number(),
    possible: z.number().describe('The weight of every declared check, less those that are SKIPPED or INFRA'),
    percent: z.number().nullable().describe('Null unless the run is a whole measurement'),
    partialPercent: z.number().nullable().describe('Given in place of percent when infrastructure failed'),
    passed: z.boolean().nullable().describe('Whether every check earned its full weight; null when percent is'),
    unassisted: z
      .number()
      .nullable()
      .describe('The percent before the rescue; null if none, or if a session followed it'),
  })
  .meta({ id: 'Score' });
export type Score = z.infer<typeof scoreSchema>;

export interface DeclaredCheck {
  id: string;
  weight: number;
  category?: string | undefined;
}

export function isMeasured(status: CheckStatus): boolean {
  return status !== 'SKIPPED' && status !== 'INFRA';
}

export function recordFor(check: DeclaredCheck, status: CheckStatus, detail: string, share?: number): CheckRecord {
  const { id, weight, category } = check;
  return { id, category, weight, earned: weight * (share ?? (status === 'PASS' ? 1 : 0)), status, detail };
}

/** One record for each declared check, in the task's order. This is what fixes the denominator. */
export function accountFor(declared: readonly DeclaredCheck[], records: readonly CheckRecord[]): CheckRecord[] {
  return declared.map(
    (check) => records.find(({ id }) => id === check.id) ?? recordFor(check, 'FAIL', 'the check left no record'),
  );
}

/** The record of a check that must not run because of one that it needs, or null if it may run. */
export function unmetNeed(
  check: DeclaredCheck & { needs: string[] },
  records: readonly CheckRecord[],
): CheckRecord | null {
  const unmet = records.filter(({ id, status }) => check.needs.includes(id) && status !== 'PASS');
  // A need that the submission itself failed wins, or an outage would lift its dependents out of the denominator.
  const need = unmet.find(({ status }) => isMeasured(status)) ?? unmet[0];
  if (!need) return null;
  const status = isMeasured(need.status) ? 'NOT_ATTEMPTED' : need.status;
  return recordFor(check, status, `needs "${need.id}", which is ${need.status}`);
}

/** `cutShort` says that infrastructure stopped the agent, so that even complete checks are only a partial score. */
export function score(
  records: readonly Pick<CheckRecord, 'status' | 'earned' | 'weight'>[],
  { cutShort = false } = {},
): Score {
  const measured = records.filter(({ status }) => isMeasured(status));
  const earned = sum(measured.map((record) => record.earned));
  const possible = sum(measured.map((record) => record.weight));
  const percent = possible > 0 ? tidy((earned / possible) * 100) : null;
  const whole = !cutShort && percent !== null && measured.length === records.length;
  return {
    earned: tidy(earned),
    possible: tidy(possible),
    percent: whole ? percent : null,
    partialPercent: whole ? null : percent,
    passed: whole ? records.every((record) => record.earned === record.weight) : null,
    unassisted: null,
  };
}

/** Drops the noise of binary fractions, so that 0.1 + 0.2 reads as 0.3. */
export function tidy(value: number): number {
  return Number(value.toPrecision(12));
}
