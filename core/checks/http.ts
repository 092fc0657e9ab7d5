import { z } from 'zod';
import { commonFields, commonKeys } from './common.ts';
import { scenarioFile } from './stack.ts';

const kind = z.literal('http');

export const httpTable = z.strictObject({ kind, ...commonKeys, scenario: scenarioFile });

export const httpCheck = z.object({
  kind,
  ...commonFields,
  scenario: z.string().describe('A JavaScript module in tests/'),
});
