import { z } from 'zod';
import { metricSchema } from '../analysis/metrics.ts';
import { analysisOptionsSchema, failOnSchema } from '../analysis/options.ts';

export const hashPrefixSchema = z
  .string()
  .regex(/^[0-9a-f]{8,64}$/, 'must be a hash, or at least its first 8 characters');

const name = z.string().min(1).max(100).optional().describe('What the report calls this set');

const runSetSchema = z
  .union([
    z.strictObject({ runs: z.array(z.string().min(1)).min(1), name }),
    z.strictObject({ experiment: z.string().min(1), arm: z.string().min(1), name }),
    z.strictObject({ setup: hashPrefixSchema, name }),
    z.strictObject({ key: hashPrefixSchema, name }),
  ])
  .meta({ id: 'RunSet' });
export type RunSet = z.infer<typeof runSetSchema>;

const allowance = (text: string): z.ZodOptional<z.ZodBoolean> => z.boolean().optional().describe(text);

export const comparisonRequestSchema = analysisOptionsSchema.extend({
  baseline: runSetSchema,
  candidate: runSetSchema,
  metric: metricSchema.optional(),
  tasks: z.array(z.string().min(1)).optional().describe('Only the runs of these, by name or digest'),
  vary: z.array(z.string().min(1)).optional().describe('The fields that may differ, such as model or budget.seconds'),
  sharedTasks: allowance('Leave out the tasks that only one set has'),
  allowMissing: allowance('Go on without the runs that cannot be pooled; they stay in the ledger'),
  allowPartial: allowance('Score partial runs by the checks that ran'),
  allowInvalid: allowance('Score forks and steered runs, and go on without errored ones'),
  bootstrap: z.boolean().optional().describe("Add a percentile bootstrap's interval, too narrow on small designs"),
  seed: z.int().nonnegative().optional().describe('For the bootstrap, and for tests too large to be exact'),
  failOn: failOnSchema.optional(),
});
export type ComparisonRequest = z.infer<typeof comparisonRequestSchema>;

/** Why a comparison is not fair, and how the user may have it all the same. */
export interface Objection {
  problem: string;
  remedy: string;
}

/** What one rule makes of the two sets. What it lets pass only because of a flag is a warning. */
export interface Review {
  objections: Objection[];
  warnings: string[];
}

/** One message serves the command and the route, so it has the flag and the request's key. */
export function flagOf(key: 'sharedTasks' | 'allowMissing' | 'allowPartial' | 'allowInvalid'): string {
  return `--${key.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`)} ("${key}": true)`;
}
