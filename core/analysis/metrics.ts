import { z } from 'zod';
import { checkRecordSchema } from '../check.ts';
import type { Run } from '../run.ts';
import { isMeasured, score, tidy } from '../score.ts';
import { type Observation, standingSchema } from './observation.ts';

const fractions = ['score', 'passed', 'functional', 'unassisted'] as const;
const amounts = ['usd', 'tokens', 'seconds', 'turns'] as const;
export const namedMetrics = [...fractions, ...amounts];
export const metricNames = `${namedMetrics.join(', ')} or check:<id>`;

export const metricSchema = z
  .string()
  .regex(new RegExp(`^(${namedMetrics.join('|')}|check:.+)$`), `must be ${metricNames}`)
  .describe(metricNames);

/** All that any analysis needs of a run. */
const resultSchema = z.object({
  standing: standingSchema,
  reason: z.string().nullable().describe('Why it is not scored'),
  checks: z.array(checkRecordSchema.pick({ id: true, category: true, weight: true, earned: true, status: true })),
  unassisted: z.number().nullable().describe('The percent before a rescue'),
  assisted: z.array(z.enum(['judge', 'operator', 'rescue'])),
  usd: z.number().nullable(),
  tokens: z.number().nullable(),
  seconds: z.number(),
  turns: z.int(),
});
export type Result = z.infer<typeof resultSchema>;

export function resultOf(run: Run): Result {
  const { usd, inputTokens, outputTokens, workingSeconds, turns } = run.usage;
  return resultSchema.parse({
    ...standingOf(run),
    checks: run.checks,
    unassisted: run.score?.unassisted ?? null,
    assisted: run.assisted,
    usd,
    tokens: inputTokens === null || outputTokens === null ? null : inputTokens + outputTokens,
    seconds: workingSeconds,
    turns,
  });
}

function standingOf({ state, error, assisted, checks }: Run): Pick<Result, 'standing' | 'reason'> {
  const unmeasured = checks.find(({ status }) => !isMeasured(status));
  const cause = unmeasured && `check "${unmeasured.id}" is ${unmeasured.status}: ${unmeasured.detail}`;
  if (state === 'errored') return { standing: state, reason: error?.message ?? cause ?? null };
  if (state === 'cancelled') return { standing: state, reason: 'it was cancelled' };
  if (state !== 'finished') return { standing: 'pending', reason: null };
  if (assisted.includes('operator')) return { standing: 'partial', reason: 'an operator steered it' };
  return cause ? { standing: 'partial', reason: cause } : { standing: 'scored', reason: null };
}

export function rangeOf(metric: string): [number, number] | null {
  return amounts.some((amount) => amount === metric) ? null : [0, 1];
}

/** Null where the metric does not apply, as `functional` to a task that has no check of that category. */
export function measure(result: Result, metric: string): number | null {
  const amount = amounts.find((name) => name === metric);
  if (amount) return result[amount];
  if (metric === 'passed') return Number(hasPassed(result));
  if (metric === 'unassisted' && result.assisted.includes('rescue'))
    return result.unassisted === null ? null : tidy(result.unassisted / 100);
  const counted = result.checks.filter(({ id, category }) =>
    metric === 'functional' ? category === metric : !metric.startsWith('check:') || metric === `check:${id}`,
  );
  const { earned, possible } = score(counted);
  return possible > 0 ? tidy(earned / possible) : null;
}

function hasPassed({ checks }: Result): boolean {
  return checks.length > 0 && checks.every(({ earned, weight }) => earned === weight);
}

export function observe(
  result: Result,
  metric: string,
  place: Pick<Observation, 'task' | 'arm' | 'run' | 'retries'>,
): Observation {
  const { standing, reason, usd, tokens, seconds, assisted } = result;
  const [value, passed] = standing === 'scored' ? [measure(result, metric), hasPassed(result)] : [null, null];
  return { ...place, standing, value, passed, usd, tokens, seconds, assisted, reason };
}
