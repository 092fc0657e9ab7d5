import { z } from 'zod';

export const checkStatusSchema = z.enum(['PASS', 'FAIL', 'NOT_ATTEMPTED', 'SKIPPED', 'INFRA']);
export type CheckStatus = z.infer<typeof checkStatusSchema>;

export const testOutcomeSchema = z.enum(['passed', 'failed', 'errored', 'skipped']);
export type TestOutcome = z.infer<typeof testOutcomeSchema>;

const failureReasonSchema = z
  .enum(['timeout', 'killed', 'output-limit', 'no-results', 'canary', 'exit-code', 'skipped', 'failed', 'absent'])
  .describe('Why a check failed, where its command did not end by itself or its evidence is test results');
export type FailureReason = z.infer<typeof failureReasonSchema>;

export const flagSchema = z
  .object({
    kind: z.enum(['hook', 'protected', 'link', 'canary']),
    path: z.string().nullable().describe('In the working directory'),
    detail: z.string(),
  })
  .meta({ id: 'Flag', description: 'Something in a submission that could have swayed its grading, and did not' });
export type Flag = z.infer<typeof flagSchema>;

export const checkRecordSchema = z
  .object({
    id: z.string(),
    category: z.string().optional(),
    weight: z.number(),
    earned: z.number(),
    status: checkStatusSchema,
    detail: z.string().describe('Why the check has this status'),
    reason: failureReasonSchema.optional(),
    evidence: z.literal('log').optional().describe('Set when results were read from a log, which is easier to forge'),
    build: z
      .enum(['ok', 'warn', 'error'])
      .optional()
      .describe("What the compiler said, where the check's log shows it"),
    tests: z.object({ passed: z.int(), failed: z.int(), errored: z.int(), skipped: z.int() }).optional(),
  })
  .meta({ id: 'CheckRecord' });
export type CheckRecord = z.infer<typeof checkRecordSchema>;
