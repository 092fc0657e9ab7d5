import { z } from 'zod';
import { isInnerPath } from '../file-tree.ts';
import { seconds, text } from '../tasks/task-fields.ts';
import { commonFields, commonKeys } from './common.ts';

/* Both kinds run the Python files in `candidates/`. Their `timeout_sec` is for one of those on one split. */

const timingKeys = { timeout_sec: seconds.max(600).default(5), example_seconds: seconds.max(600).default(1) };
const timingFields = { exampleSeconds: z.number().positive().describe('For loading a candidate, and for each call') };

export const inductionTable = z.strictObject({
  kind: z.literal('induction'),
  ...commonKeys,
  ...timingKeys,
  examples: text.refine(isInnerPath, 'must be a path in tests/, with no "." or ".."').default('examples.json'),
});

export const inductionCheck = z.object({
  kind: z.literal('induction'),
  ...commonFields,
  ...timingFields,
  examples: z.string().describe('A file in tests/, which no sandbox is given'),
});

export const proposalsTable = z.strictObject({ kind: z.literal('proposals'), ...commonKeys, ...timingKeys });

export const proposalsCheck = z.object({ kind: z.literal('proposals'), ...commonFields, ...timingFields });
