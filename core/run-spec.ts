import { z } from 'zod';
import { agentNames, agentSchema } from './agents/spec.ts';
import { budgetSchema } from './budget.ts';
import { type Strategy, strategySchema } from './compaction/view.ts';
import { samplingSchema } from './conversation.ts';
import { limits } from './limits.ts';
import { memorySchema } from './memory/history.ts';
import { filesSchema } from './text-files.ts';

const systemPromptSchema = z
  .strictObject({ append: z.string().optional(), replace: z.string().optional() })
  .refine(
    (prompt) => (prompt.append === undefined) !== (prompt.replace === undefined),
    'needs either append or replace',
  );

const planOptionsSchema = z.strictObject({
  source: z
    .enum(['agent', 'reference'])
    .optional()
    .describe("A planner session (the default), or the task's plan.json"),
  granularity: z.enum(['fine', 'medium', 'coarse']).optional().describe('medium by default'),
  parallelism: z.number().min(0).max(1).optional().describe('How hard the planner parallelises; 0.5 by default'),
});
export type PlanOptions = z.infer<typeof planOptionsSchema>;

const judgeOptionsSchema = z.strictObject({
  every: z.int().positive().optional().describe('Turns between checkpoints while all is well; 10 by default'),
  model: z.string().min(1).optional().describe("The run's own by default"),
});

const rescueOptionsSchema = budgetSchema.omit({ usd: true }).extend({
  keepTurns: z.int().nonnegative().optional().describe('How many of the latest turns it sees; 4 by default'),
});
export type RescueOptions = z.infer<typeof rescueOptionsSchema> & { turns: number; keepTurns: number };

const compactionSchema = z
  .array(strategySchema)
  .refine((names) => new Set(names).size === names.length, 'must name each strategy once');

export const runSpecSchema = z
  .strictObject({
    task: z.string().min(1).describe('The name or digest of a stored task'),
    agent: agentSchema.default('reference').describe(agentNames),
    patch: z.string().optional().describe('The diff that a `prediction:` agent applies'),
    model: z.string().min(1).optional().describe("A provider's key, a slash, and the provider's own model id"),
    harness: z.enum(['monolithic', 'monolithic+rules', 'orchestrated', 'parallel']).default('monolithic'),
    plan: planOptionsSchema.optional().describe('For the orchestrated and parallel harnesses'),
    budget: budgetSchema.default({}).describe("Overrides the task's budget, limit by limit"),
    sampling: samplingSchema.optional(),
    samples: z
      .int()
      .positive()
      .max(limits.candidates)
      .optional()
      .describe('How many candidates the sample agent draws'),
    seed: z.int().nonnegative().optional().describe('Passed to providers that take one'),
    systemPrompt: systemPromptSchema.optional(),
    files: filesSchema.optional().describe('Text files by path, added to the starting state'),
    judge: z.union([z.boolean(), judgeOptionsSchema]).optional().describe('On by default for the reference agent'),
    rescue: z.union([z.boolean(), rescueOptionsSchema]).optional().describe('Off by default; 20 turns when on'),
    memory: memorySchema.optional(),
    lessons: z.boolean().optional().describe('On by default for the reference agent'),
    compaction: compactionSchema
      .optional()
      .describe('In the order to apply them; by default all but structured_eviction'),
  })
  .meta({ id: 'RunSpec' });
export type RunSpec = z.infer<typeof runSpecSchema>;
export type RunSpecInput = z.input<typeof runSpecSchema>;

/** With every default filled in, and models under their full names. */
export interface ResolvedSpec extends RunSpec {
  plan?: PlanOptions & Required<Pick<PlanOptions, 'source'>>;
  judge: false | Required<z.infer<typeof judgeOptionsSchema>>;
  rescue: false | RescueOptions;
  lessons: boolean;
  compaction: Strategy[];
}

export function isPlanned({ harness }: Pick<RunSpec, 'harness'>): boolean {
  return harness === 'orchestrated' || harness === 'parallel';
}
