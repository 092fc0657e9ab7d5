import { z } from 'zod';
import { commonFields, commonKeys } from './common.ts';
import { scriptFields, scriptKeys } from './fix.ts';

const kind = z.literal('findings');

export const findingsTable = z.strictObject({
  kind,
  ...commonKeys,
  ...scriptKeys,
  only_new: z.boolean().default(false),
});

export const findingsCheck = z.object({
  kind,
  ...commonFields,
  ...scriptFields,
  onlyNew: z.boolean().describe('Whether a claim must be about a changed file, and must not hold at the start'),
});
