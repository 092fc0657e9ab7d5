import { z } from 'zod';
import { budgetSchema } from '../../budget.ts';
import { severitySchema, triedClaimSchema } from '../../findings/claim.ts';
import { fixFactsSchema } from '../../findings/judge-fix.ts';

export const fewestObservations = 5;

const kind = z.literal('fixes');

export const fixesOptionsSchema = z.strictObject({
  kind,
  reviewer: z.string().min(1).describe("The model that reviews every arm's patches"),
  reviewBudget: budgetSchema.default({}).describe('For each review; 50 turns unless it says otherwise'),
});
export type FixesOptions = z.infer<typeof fixesOptionsSchema>;

const rate = z.number().nullable();

const reviewSchema = z.object({
  run: z.string(),
  problem: z.string().nullable().describe('Why it gives no verdict'),
  claimed: z.int(),
  held: z.int(),
  claims: z.array(triedClaimSchema.omit({ script: true })),
});
export type Review = Omit<z.infer<typeof reviewSchema>, 'run'>;

const attemptSchema = z.object({
  finding: z.string(),
  severity: severitySchema.nullable(),
  arm: z.string(),
  repeat: z.int(),
  run: z.string(),
  ...fixFactsSchema.shape,
  evidence: fixFactsSchema.shape.evidence
    .nullable()
    .describe('What `intact` was read from; null if the check broke off'),
  clean: z.boolean().nullable().describe('Whether its review found nothing new; null if that gave no verdict'),
  detail: z.string(),
  review: reviewSchema.nullable().describe('Null for an empty patch, and for an unsound finding'),
  diff: z.object({ files: z.int(), added: z.int(), removed: z.int() }).describe('Recorded, and not graded'),
  tampering: z.array(z.string()).describe('What it did to the script, the tests or the finding, all to no effect'),
});
export type Attempt = z.infer<typeof attemptSchema>;

const standingSchema = z.object({
  arm: z.string(),
  rank: z.int().nullable().describe('Null under five observations'),
  findings: z.int().describe('The shared ones; for an arm that is not ranked, its own'),
  n: z.int().describe('Its attempts at those whose outcome is known'),
  fixed: rate.describe('The mean over findings of the share of attempts that are closed, intact and clean'),
  interval: z.tuple([z.number(), z.number()]).nullable(),
  closed: rate,
  intact: rate,
  clean: rate.describe('Of the attempts that have a verdict on it'),
  unreviewed: z.int().describe('Attempts with no verdict on `clean`'),
  tampered: z.int(),
  linesChanged: rate.describe('The mean of those added plus those removed'),
});
export type ArmStanding = z.infer<typeof standingSchema>;

export const fixesFindingsSchema = z.object({
  kind,
  reviewer: z.string(),
  shared: z.array(z.string()).describe('The findings on which every ranked arm has a known outcome'),
  ranking: z.array(standingSchema),
  attempts: z.array(attemptSchema).describe('One for each scored run'),
});
export type FixesFindings = z.infer<typeof fixesFindingsSchema>;
