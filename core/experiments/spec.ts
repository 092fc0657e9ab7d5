import { z } from 'zod';
import { analysisOptionsSchema } from '../analysis/options.ts';
import { rewardSchema } from '../induction/rewards.ts';
import { limits } from '../limits.ts';
import { runSpecSchema } from '../run-spec.ts';
import { studyOptionsSchema } from '../studies/studies.ts';
import { readingSchema } from './reading.ts';

const nameSchema = z
  .string()
  .min(1)
  .max(200)
  .refine((name) => name.isWellFormed() && !/\p{Cc}/u.test(name), 'must be text on one line');

const { agent, harness, budget } = runSpecSchema.shape;

/** The experiment gives each run its task and its seed. Nothing has a default here, or it would hide `defaults`. */
const armSpecSchema = runSpecSchema
  .omit({ task: true, seed: true, patch: true })
  .extend({
    agent: agent.unwrap().optional(),
    harness: harness.unwrap().optional(),
    budget: budget.unwrap().optional(),
    reward: rewardSchema.optional().describe('What the arm is trained with'),
    checkpoints: z
      .array(nameSchema)
      .max(limits.experimentRounds)
      .optional()
      .describe('The models of its rounds from 1. A trainer adds those that are missing'),
  })
  .meta({ id: 'ArmSpec' });
export type ArmSpec = z.infer<typeof armSpecSchema>;

const armsSchema = z.preprocess(
  (arms, context) => {
    // A record drops this key without a word.
    if (Object.hasOwn(Object(arms), '__proto__')) context.addIssue('must not have an arm named "__proto__"');
    return arms;
  },
  z.record(nameSchema, armSpecSchema.nullable()),
);

const capsSchema = z.strictObject({
  usd: z.number().positive().optional(),
  tokens: z.int().positive().optional(),
  wallSeconds: z.number().positive().optional().describe('Downtime counts, and pauses do not'),
});
export type Caps = z.infer<typeof capsSchema>;

const trainerSchema = z.strictObject({
  url: z
    .url({ protocol: /^https?$/ })
    .refine((url) => !/^[^/]*\/\/[^/]*@/.test(url), 'must hold no credentials, since it is stored; use tokenEnv'),
  rounds: z.int().positive().max(limits.experimentRounds).describe('How often each arm with a reward is trained'),
  tokenEnv: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, "must be a variable's name")
    .optional()
    .describe("The service's variable that holds a bearer token. PROCTOR_ALLOW_ENV must name it"),
});
export type Trainer = z.infer<typeof trainerSchema>;

export const templateSchema = z.enum(['harness_effect', 'model_ab', 'agent_ab']);
export type Template = z.infer<typeof templateSchema>;

const taskListSchema = z.array(z.string().min(1)).min(1).describe('Names or digests of stored tasks');
const repeatsSchema = z.int().positive().max(limits.experimentRuns);

export const experimentSpecSchema = z
  .strictObject({
    name: nameSchema,
    tasks: taskListSchema,
    repeats: repeatsSchema.default(1),
    concurrency: z
      .int()
      .positive()
      .max(limits.experimentConcurrency)
      .optional()
      .describe('How many of its runs are under way at once; by default as many as a worker takes'),
    defaults: armSpecSchema.optional().describe('What each arm is laid over'),
    arms: armsSchema.optional().describe('Parts of a run spec, by name'),
    baseline: nameSchema.optional().describe('The first arm by default'),
    template: templateSchema.optional().describe('Makes the arms'),
    models: z.array(nameSchema).optional().describe('The arms of model_ab'),
    agents: z.array(agent.unwrap()).optional().describe('The arms of agent_ab'),
    budget: capsSchema.default({}).describe('For the whole experiment'),
    seed: z.int().nonnegative().default(1).describe("Fixes the order, and each run's seed"),
    retries: z.int().nonnegative().max(10).default(2).describe('For each run that infrastructure ends'),
    earlyStopping: z.boolean().default(false).describe('Stop as soon as there is an answer'),
    chains: z
      .array(z.array(nameSchema).min(2))
      .optional()
      .describe('Names of tasks that run in order, so that the study can pass something from each to the next'),
    trainer: trainerSchema.optional().describe("Is given each round's groups, and answers with the next round's model"),
    study: studyOptionsSchema.optional().describe('Adds its analysis to the report'),
    decideBy: analysisOptionsSchema.shape.decideBy,
    ...readingSchema.shape,
  })
  .meta({ id: 'ExperimentSpec' });
export type ExperimentSpec = z.infer<typeof experimentSpecSchema>;
export type ExperimentSpecInput = z.input<typeof experimentSpecSchema>;

export const extensionSchema = z.strictObject({
  repeats: repeatsSchema.optional().describe('How many more, of every task'),
  tasks: taskListSchema.optional(),
  budget: capsSchema.optional().describe('New caps, which count what is already spent'),
});
export type Extension = z.infer<typeof extensionSchema>;

export const retrySchema = z.strictObject({
  cancelled: z.boolean().optional().describe('Also take up cancelled runs, or a cancelled experiment'),
  afresh: z.boolean().optional().describe('Begin each run again, and not from its last sound turn'),
});
export type Retry = z.infer<typeof retrySchema>;
