import { z } from 'zod';
import { type Language, languageSchema } from '../matching/file-types.ts';
import { hasOneOf, syntaxFields, syntaxKeys } from '../matching/pattern.ts';
import { text } from '../tasks/task-fields.ts';
import { commonFields, commonKeys, excludeFields, excludeKeys, pathGlobs, runFields, runKeys } from './common.ts';
import { languagesOf, unknownLanguage } from './pattern.ts';

const kind = z.literal('mutation');
const compiled: readonly Language[] = ['typescript', 'tsx', 'java', 'kotlin', 'go'];

/** `$A` and `$$$ARGS`, as ast-grep spells them. */
export const metaVariable = /\$(?:\$\$)?([A-Z][A-Z\d_]*)/g;

const faultTable = z
  .strictObject({ ...syntaxKeys, to: z.string() })
  .superRefine(hasOneOf('code', 'rule'))
  .superRefine(({ code, rule, to }, context) => {
    const known: string[] = (code ?? JSON.stringify(rule ?? {})).match(metaVariable) ?? [];
    const unknown = to.match(metaVariable)?.find((name) => !known.includes(name));
    if (unknown) context.addIssue({ code: 'custom', path: ['to'], message: `has ${unknown}, which the pattern lacks` });
  });

const rankTable = z.strictObject({
  near: z.strictObject(syntaxKeys).superRefine(hasOneOf('code', 'rule')),
  within: z.int().min(1),
  otherwise: pathGlobs.optional(),
});

export const mutationTable = z
  .strictObject({
    kind,
    ...commonKeys,
    ...runKeys,
    paths: pathGlobs,
    ...excludeKeys,
    language: languageSchema.optional(),
    build: text.optional(),
    scripts: z
      .array(text.regex(/^\w[\w.-]*$/, 'must be a plain name at the top of tests/'))
      .min(1)
      .optional(),
    faults: z.array(faultTable).min(1).optional(),
    max_mutants: z.int().min(1).max(200).default(20),
    max_tries: z.int().min(1).max(600).optional(),
    rank: rankTable.optional(),
    threshold: z.number().positive().max(1).default(0.8),
    partial: z.boolean().default(false),
  })
  .superRefine((table, context) => {
    const found = languagesOf(table);
    if (!found) context.addIssue({ code: 'custom', path: ['language'], message: unknownLanguage });
    if (table.build === undefined && found?.some((language) => compiled.includes(language))) {
      const message =
        'is missing, so a mutant that does not compile would count as caught; ' +
        'set it to the command that compiles, or to "true" if "run" checks no types';
      context.addIssue({ code: 'custom', path: ['build'], message });
    }
  });

const faultSchema = z.object({ ...syntaxFields, to: z.string().describe('What replaces the code that is found') });
export type Fault = z.infer<typeof faultSchema>;

const rankSchema = z.object({
  near: z.object(syntaxFields),
  within: z.int().describe('How many characters away a site may be'),
  otherwise: z.array(z.string()).optional().describe('Files whose other sites come last; the rest are left out'),
});
export type Rank = z.infer<typeof rankSchema>;

export const mutationCheck = z.object({
  kind,
  ...commonFields,
  ...runFields,
  paths: z.array(z.string()).describe('The code to seed faults into'),
  ...excludeFields,
  language: languageSchema.optional().describe("By default, what each file's extension says"),
  build: z.string().optional().describe('Run before each `run`; a mutant for which it fails is set aside'),
  scripts: z.array(z.string()).optional().describe('What stays in /tests, for `build` and `run` to call'),
  faults: z.array(faultSchema).optional().describe('Used instead of the built-in ones'),
  maxMutants: z.int(),
  maxTries: z.int().optional().describe('Counting mutants that do not build; by default three times `maxMutants`'),
  rank: rankSchema.optional().describe('Takes the sites nearest to some code first, instead of spreading them'),
  threshold: z.number().describe('The fraction of the mutants that the tests must catch'),
  partial: z.boolean().describe('Whether a lower fraction earns its share'),
});
