import { z } from 'zod';
import { ledgerSchema, standingSchema } from './observation.ts';
import { alternativeSchema, testNameSchema } from './options.ts';

const intervalSchema = z.tuple([z.number(), z.number()]);
export type Interval = z.infer<typeof intervalSchema>;

const casesSchema = z
  .object({ worst: z.number(), best: z.number() })
  .nullable()
  .describe('Over all planned runs, if the missing ones had gone as badly or as well as can be; null with no range');

const armSchema = z.object({
  name: z.string(),
  planned: z.int(),
  n: z.int().describe('Scored runs'),
  tasks: z.int().describe('With at least one scored run'),
  ledger: ledgerSchema,
  mean: z.number().nullable().describe("The mean of the tasks' means"),
  interval: intervalSchema.nullable().describe('Clustered by task'),
  cases: casesSchema,
  pooled: z
    .object({ count: z.int(), rate: z.number(), interval: intervalSchema })
    .nullable()
    .describe("For a yes/no metric: the yeses among `n`, with Wilson's interval"),
  solved: z.int().nullable().describe('Scored runs that passed'),
  k: z.int().nullable(),
  passAtK: z.number().nullable().describe('The chance that any of k runs of a task passes'),
  passHatK: z.number().nullable().describe('The chance that all k do'),
  tokens: z.number().nullable().describe('Mean for a scored run'),
  seconds: z.number().nullable().describe('Mean for a scored run'),
  usd: z.number().nullable().describe('Mean for a scored run'),
  usdPerSolved: z.number().nullable().describe('All that the arm spent, over `solved`'),
  assisted: z.object({ judge: z.int(), rescue: z.int() }).describe('Scored runs that had this help'),
  retries: z.int().describe('Attempts that infrastructure ended, and that were made again'),
});
export type ArmReport = z.infer<typeof armSchema>;

const comparisonSchema = z.object({
  baseline: z.string(),
  arm: z.string(),
  summary: z.string().describe('The verdict in plain words'),
  tasks: z.int().describe('Those that both arms have a scored run of'),
  difference: z.number().nullable().describe('The arm minus the baseline, averaged over those tasks'),
  interval: intervalSchema.nullable().describe('Belongs to the deciding test'),
  cases: casesSchema,
  p: z.object({
    acrossTasks: z.number().nullable(),
    withinTasks: z.number().nullable(),
    fisher: z.number().nullable().describe('For a yes/no metric'),
    sequential: z.number().nullable().describe('With early stopping'),
  }),
  decidedBy: z.enum([...testNameSchema.options, 'sequential']),
  pAdjusted: z.number().nullable().describe('The deciding p, corrected for the number of arms and of looks'),
  verdict: z.enum(['higher', 'lower', 'inconclusive']),
  noWorse: z.enum(['yes', 'no', 'unknown']).nullable().describe('With a margin'),
  costRatio: z.number().nullable().describe("The arm's dollars over the baseline's"),
  costRatioInterval: intervalSchema.nullable(),
  pooled: z
    .object({ difference: z.number(), interval: intervalSchema })
    .nullable()
    .describe("For a yes/no metric: of the pooled rates, with Newcombe's interval"),
  pairedT: z.object({ t: z.number(), degreesOfFreedom: z.int() }).nullable().describe('Of the per-task differences'),
  bootstrapInterval: intervalSchema.nullable().describe('A percentile bootstrap: too narrow on small designs'),
  flipped: z
    .array(z.object({ task: z.string(), baseline: z.number(), arm: z.number() }))
    .describe('Tasks that one arm mostly solves and the other mostly does not'),
  needed: z
    .object({
      minEffect: z.number(),
      moreTasks: z.int().nullable(),
      moreRepeats: z.int().nullable().describe('Null if no number of repeats would do'),
    })
    .nullable()
    .describe('For an inconclusive result: either of these gives 80% power'),
});
export type Comparison = z.infer<typeof comparisonSchema>;

export const gateSchema = z.object({ passed: z.boolean(), reason: z.string() });
export type Gate = z.infer<typeof gateSchema>;

export const reportSchema = z
  .object({
    id: z.string().nullable().describe("The experiment's, if it is one"),
    name: z.string(),
    summary: z.string().describe('The answer in plain words'),
    metric: z.string(),
    range: intervalSchema.nullable().describe('The least and the most that the metric can be'),
    level: z.number(),
    alternative: alternativeSchema,
    margin: z.number().nullable(),
    final: z.boolean().describe('False while there is no verdict to give; every comparison then says inconclusive'),
    looks: z.int(),
    ledger: ledgerSchema,
    arms: z.array(armSchema),
    comparisons: z.array(comparisonSchema),
    tasks: z.array(
      z.object({
        task: z.string(),
        arms: z.array(z.object({ name: z.string(), n: z.int(), mean: z.number().nullable() })),
      }),
    ),
    missing: z
      .array(
        z.object({
          task: z.string(),
          arm: z.string(),
          standing: standingSchema,
          run: z.string().nullable(),
          reason: z.string().nullable(),
        }),
      )
      .describe('Runs that were made and are not scored'),
    warnings: z.array(z.string()),
    gate: gateSchema.nullable(),
  })
  .meta({ id: 'Report' });
export type Report = z.infer<typeof reportSchema>;
