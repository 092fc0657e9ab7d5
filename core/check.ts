import { z } from 'zod';

export const checkStatusSchema = z.enum(['PASS', 'FAIL', 'NOT_ATTEMPTED', 'SKIPPED', 'INFRA']);
export type CheckStatus = z.infer<typeof checkStatusSchema>;

export const checkRecordSchema = z
  .object({
    id: z.string(),
    category: z.string().optional(),
    weight: z.number(),
    earned: z.number(),
    status: checkStatusSchema,
    detail: z.string().describe('Why the check has this status'),
    tests: z.object({ passed: z.int(), failed: z.int(), errored: z.int(), skipped: z.int() }).optional(),
  })
  .meta({ id: 'CheckRecord' });
export type CheckRecord = z.infer<typeof checkRecordSchema>;
