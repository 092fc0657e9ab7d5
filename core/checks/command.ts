import { z } from 'zod';
import { commonFields, commonKeys, regex, runFields, runKeys } from './common.ts';

const kind = z.literal('command');

export const commandTable = z.strictObject({ kind, ...commonKeys, ...runKeys, expect: regex.optional() });

export const commandCheck = z.object({
  kind,
  ...commonFields,
  ...runFields,
  expect: z.string().optional().describe('A regular expression that the output must match, in multi-line mode'),
});
