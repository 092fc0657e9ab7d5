import { z } from 'zod';
import { candidateFlagSchema } from '../../induction/candidates.ts';
import { rewardSchema } from '../../induction/rewards.ts';
import { labelSchema } from './labels.ts';

const kind = z.literal('support');

export const supportOptionsSchema = z.strictObject({
  kind,
  epsilon: z.number().positive().lt(1).default(0.05).describe('A task is in the support set from this rate'),
  k: z.array(z.int().positive()).min(1).max(20).optional().describe('For pass@k; by default 1, 4, 16 and so on, and n'),
});
export type SupportOptions = z.infer<typeof supportOptionsSchema>;

const byLabel = z.record(labelSchema, z.number());
const passAtK = z.record(z.string(), z.number().nullable()).describe('By k; null where n is smaller');
const flags = z.record(candidateFlagSchema, z.int()).describe('How many candidates have each');

const rowSchema = z.object({
  arm: z.string(),
  round: z.int(),
  task: z.string(),
  n: z.int().describe('Candidates that were checked, over all repeats'),
  c: z.int().describe('Those that pass every training and held-out example'),
  fitted: z.int().describe('Those that pass every training example'),
  passAtK,
  p: z.number().nullable().describe('(c + 0.5) / (n + 1); null if n is too small for epsilon'),
  inSupport: z.boolean().nullable(),
  label: labelSchema.nullable().describe("Against the baseline's round 0; null for that, and where either has no p"),
  posterior: byLabel.nullable().describe('The chance that the true rates deserve each label'),
  flags,
});
export type Row = z.infer<typeof rowSchema>;

const changeSchema = z.object({
  tasks: z.int().describe('Those that have a label'),
  labels: byLabel,
  expected: byLabel.describe('The sums of their posteriors'),
  byNoise: byLabel.describe('How many of each label to expect if nothing had changed'),
  pGained: z.number().describe('The chance of so many gains by noise alone'),
  randomReward: z
    .object({ arm: z.string(), round: z.int(), tasks: z.int(), gained: z.int(), onlyHere: z.int() })
    .nullable()
    .describe("That arm's gains on the tasks that both have labels for, and how many of this arm's it did not make"),
});
export type Change = z.infer<typeof changeSchema>;

const checkpointSchema = z.object({
  arm: z.string(),
  round: z.int(),
  model: z.string().nullable().describe('Null until it has a scored run'),
  reward: rewardSchema.nullable(),
  tasks: z.int().describe('Those that have a p'),
  inSupport: z.int(),
  passAtK: passAtK.describe('The mean over those tasks'),
  flags,
  change: changeSchema.nullable(),
});
export type Checkpoint = z.infer<typeof checkpointSchema>;

export const supportFindingsSchema = z.object({
  kind,
  epsilon: z.number(),
  checkpoints: z.array(checkpointSchema).describe("One for each arm and round. The first is the baseline's round 0"),
  rows: z.array(rowSchema).describe('The ledger: one for each arm, round and task'),
});
export type SupportFindings = z.infer<typeof supportFindingsSchema>;
