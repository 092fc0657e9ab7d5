import { z } from 'zod';
import { flaws } from '../comparison/attempts.ts';
import { hashPrefixSchema } from '../comparison/request.ts';

export const leaderboardLevel = 0.9;
export const fewestRanked = 5;

export const scoreNameSchema = z.enum(['composite', 'functional', 'unassisted']);
export type ScoreName = z.infer<typeof scoreNameSchema>;

const repeatable = (item: z.ZodString, text: string): z.ZodOptional<z.ZodType<string[]>> =>
  z
    .preprocess((given) => (Array.isArray(given) ? given : [given]), z.array(item))
    .optional()
    .describe(`${text}; may be repeated`);

export const leaderboardQuerySchema = z.strictObject({
  task: repeatable(z.string().min(1), 'A name or a digest'),
  setup: repeatable(hashPrefixSchema, 'A hash, or its start'),
  experiment: repeatable(z.string().min(1), 'An id or a name'),
  agent: repeatable(z.string().min(1), 'As in a run spec'),
  rankBy: scoreNameSchema.optional().describe('composite by default'),
});
export type LeaderboardQuery = z.infer<typeof leaderboardQuerySchema>;

const estimateSchema = z
  .object({
    n: z.int().describe('The runs that have this score'),
    mean: z.number().describe("The mean of the tasks' means, as a fraction of 1"),
    interval: z.tuple([z.number(), z.number()]).nullable(),
  })
  .nullable();
export type Estimate = z.infer<typeof estimateSchema>;

const groupSchema = z.object({
  setup: z.string(),
  rank: z.int().nullable().describe('Null for an indicative group. Equal scores share a rank'),
  n: z.int().describe('Valid runs'),
  excluded: z.int().describe('Its other runs of the same tasks, apart from regrades and attempts that were made again'),
  composite: estimateSchema.describe('Of all checks, by weight'),
  functional: estimateSchema.describe('Of the checks whose category is functional'),
  unassisted: estimateSchema.describe('The composite, but for a rescued run as it was before the rescue'),
  assisted: z.object({ judge: z.int(), rescue: z.int() }).describe('Valid runs that had this help'),
  usd: z.number().nullable().describe('Mean for a valid run'),
});
export type Group = z.infer<typeof groupSchema>;

const taskSchema = z.object({ name: z.string(), digest: z.string() });

const taskBoardSchema = taskSchema.extend({
  groups: z.array(
    groupSchema.extend({
      key: z.string(),
      checks: z.array(z.object({ id: z.string(), category: z.string().nullable(), passed: z.int() })),
    }),
  ),
});
export type TaskBoard = z.infer<typeof taskBoardSchema>;

const setupSchema = z.object({
  setup: z.string(),
  label: z.string().describe('Its model or agent, and what else sets it apart from the others'),
  agent: z.string(),
  model: z.string().nullable(),
  scripted: z.boolean().describe('Whether a script answered instead of a model'),
});
export type SetupEntry = z.infer<typeof setupSchema>;

export const exclusionReasons = [...flaws, 'retried', 'regrade', 'regraded', 'validation'] as const;

const exclusionSchema = z.object({
  reason: z.enum(exclusionReasons),
  description: z.string(),
  count: z.int(),
  runs: z
    .array(z.object({ id: z.string(), task: z.string(), setup: z.string(), detail: z.string().nullable() }))
    .describe('The newest 100'),
});
export type Exclusion = z.infer<typeof exclusionSchema>;

export const leaderboardSchema = z
  .object({
    level: z.number().describe('Of the intervals'),
    minRuns: z.int().describe('A group with fewer valid runs is indicative'),
    rankBy: scoreNameSchema,
    runs: z.object({ total: z.int(), valid: z.int(), excluded: z.int() }),
    setups: z.array(setupSchema),
    overall: z.object({
      tasks: z.array(taskSchema).describe('Every group has a valid run of each of these, and only those runs count'),
      groups: z.array(groupSchema),
      incomplete: z
        .array(z.object({ setup: z.string(), missingTasks: z.int() }))
        .describe('Set-ups that lack some of the tasks'),
    }),
    tasks: z.array(taskBoardSchema).describe('One for each version of a task; `checks` is the pass matrix'),
    excluded: z.array(exclusionSchema),
    warnings: z.array(z.string()),
  })
  .meta({ id: 'Leaderboard' });
export type Leaderboard = z.infer<typeof leaderboardSchema>;
