import { z } from 'zod';
import { severitySchema } from '../findings/claim.ts';
import { globs, seconds, text } from '../tasks/task-fields.ts';
import { commonFields, commonKeys, runFields } from './common.ts';
import { testsCheck, testsTable } from './tests.ts';

const kind = z.literal('fix');

/** For the kinds that run a finding's script. */
export const scriptKeys = { repeats: z.int().min(1).max(20).default(3), script_timeout_sec: seconds.default(60) };
export const scriptFields = {
  repeats: z.int().describe('How often a script is run on each version'),
  scriptTimeoutSec: z.number().describe('The limit on one run of it'),
};

export const fixTable = z.strictObject({
  kind,
  ...commonKeys,
  ...scriptKeys,
  run: text,
  severity: severitySchema.optional(),
  test_files: globs.optional(),
  report: testsTable.shape.report,
  format: testsTable.shape.format,
  canary: testsTable.shape.canary,
});

export const fixCheck = z.object({
  kind,
  ...commonFields,
  ...scriptFields,
  run: runFields.run.describe("The repository's test command"),
  severity: severitySchema.optional(),
  testFiles: z.array(z.string()).optional().describe('Which files are tests, in place of the usual names'),
  ...testsCheck.pick({ report: true, format: true, canary: true }).shape,
});
