import { z } from 'zod';
import { reportSchema } from '../../analysis/report.ts';
import { memorySchema } from '../../memory/history.ts';

const kind = z.literal('memory');

export const memoryOptionsSchema = z.strictObject({
  kind,
  harvest: z
    .strictObject({ model: z.string().min(1) })
    .optional()
    .describe('Proposes records from each run that has memory'),
});
export type MemoryOptions = z.infer<typeof memoryOptionsSchema>;

const figure = z.number().nullable();

const armSchema = z.object({
  name: z.string(),
  memory: memorySchema.nullable().describe('Null until it has a scored run'),
  n: z.int().describe('Runs that were examined'),
  reproposalRate: figure,
  violationRate: figure.describe('Among runs of tasks that define a violation'),
  idleRate: figure.describe('Runs that changed no file, and so could propose nothing'),
  turns: figure,
  tokens: figure,
  harvest: z
    .object({ runs: z.int(), accepted: z.int(), rejected: z.int(), tokens: figure, verificationTokens: z.literal(0) })
    .nullable(),
  cpaa: figure.describe('Tokens of harvest and verification for each accepted record'),
  cpaaUndefined: z.string().nullable().describe('Why there is none'),
});
export type MemoryArm = z.infer<typeof armSchema>;

const rowSchema = z.object({
  run_id: z.string(),
  task: z.string(),
  cond: z.string(),
  seed: z.int(),
  reproposed: z.boolean().nullable(),
  violations: figure,
  turns: figure,
  tokens: figure,
  stopped_by: z.string(),
  duration_ms: figure,
  driver: z.string().nullable(),
  started_at: z.string().nullable(),
  simulated: z.boolean().nullable(),
  matched: z.array(z.string()),
  accepted_records: figure,
});
export type Row = z.infer<typeof rowSchema>;

export const memoryFindingsSchema = z.object({
  kind,
  arms: z.array(armSchema),
  comparisons: z
    .array(
      z.object({
        baseline: z.string(),
        arm: z.string(),
        difference: figure,
        interval: z.tuple([z.number(), z.number()]).nullable(),
        p: z.object({ acrossTasks: figure, withinTasks: figure, fisher: figure }),
        decidedBy: reportSchema.shape.comparisons.element.shape.decidedBy,
        pAdjusted: figure,
        verdict: z.enum(['higher', 'lower', 'inconclusive']),
      }),
    )
    .describe('Of the rate of re-proposal'),
  tasks: z.array(
    z.object({
      task: z.string(),
      arms: z.array(
        z.object({
          name: z.string(),
          n: z.int(),
          reproposed: z.int(),
          violated: z.int(),
          violatedOf: z.int().describe('Runs that were examined for a violation; 0 if the task defines none'),
          delivered: z.array(z.string()),
        }),
      ),
    }),
  ),
  rows: z.array(rowSchema).describe("One for each run that was made, in CommitLoreBench's form"),
});
export type MemoryFindings = z.infer<typeof memoryFindingsSchema>;
