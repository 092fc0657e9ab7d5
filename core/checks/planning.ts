import { z } from 'zod';
import { isInnerPath } from '../file-tree.ts';
import { globs, text } from '../tasks/task-fields.ts';
import { commonFields, commonKeys } from './common.ts';

const kind = z.literal('planning');

export const planningTable = z.strictObject({
  kind,
  ...commonKeys,
  document: text.refine(isInnerPath, 'must be a path in the working directory, with no "." or ".."'),
  min_bytes: z.int().min(1).default(1),
  may_change: globs.default([]),
});

export const planningCheck = z.object({
  kind,
  ...commonFields,
  document: z.string().describe('In a run with no planner, planning ends with the turn that writes this file'),
  minBytes: z.int().describe('The size from which the document counts as written'),
  mayChange: z.array(z.string()).describe('What else may be written while planning, as in `ignore`'),
});
