import { z } from 'zod';
import { text } from '../tasks/task-fields.ts';

export const severitySchema = z.enum(['low', 'medium', 'high', 'critical']);

/** The script of a finding, in its task's folder and so also, from the root, in the grading sandbox. */
export const scriptPath = 'tests/defect.sh';

/** What a reviewer says is wrong. It counts for nothing until its script has been run. */
export const claimSchema = z.object({
  description: text
    .max(8000)
    .describe('A bug report for whoever is to fix it: what happens, what should, and how to see it. Give no remedy'),
  severity: severitySchema,
  files: z.array(text.max(4096)).min(1).max(50).describe('The files that hold the defect'),
  script: text
    .max(32_000)
    .describe('A whole shell script, run in the working directory, that exits 0 only while the defect is there'),
});
export type Claim = z.infer<typeof claimSchema>;

export const claimOutcomes = {
  held: 'its script held every time',
  flaky: 'its script held only some of the time',
  false: 'its script never held',
  timeout: 'its script did not end in time',
  killed: 'its script was killed',
  'cannot-start': 'its script could not start',
  'not-new': 'its script held before the patch too',
  untouched: 'the patch touches none of its files',
  duplicate: 'an earlier claim has the same script',
  untried: 'there were too many claims to try it',
} as const;
export type ClaimOutcome = keyof typeof claimOutcomes;

export const triedClaimSchema = z.object({
  description: z.string(),
  severity: severitySchema,
  files: z.array(z.string()),
  script: z.string(),
  outcome: z.enum(Object.keys(claimOutcomes) as ClaimOutcome[]),
});
export type TriedClaim = z.infer<typeof triedClaimSchema>;
