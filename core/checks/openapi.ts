import { z } from 'zod';
import { commonFields, commonKeys, excludeFields, excludeKeys, pathGlobs } from './common.ts';
import { hiddenFile, scenarioFile } from './stack.ts';

const kind = z.literal('openapi');

export const openapiTable = z.strictObject({
  kind,
  ...commonKeys,
  ...excludeKeys,
  contract: hiddenFile,
  document: pathGlobs.optional(),
  scenario: scenarioFile.optional(),
});

export const openapiCheck = z.object({
  kind,
  ...commonFields,
  ...excludeFields,
  contract: z.string().describe('An OpenAPI document in tests/'),
  document: z.array(z.string()).optional().describe("Globs of the submission's own OpenAPI documents"),
  scenario: z.string().optional().describe('Run if no recorded exchange was a success'),
});
