import { z } from 'zod';
import { type Language, languageSchema, languages, typesOfGlobs } from '../matching/file-types.ts';
import { isOnePattern, isSyntax, patternKeys, patternSchema } from '../matching/pattern.ts';
import { label } from '../tasks/task-fields.ts';
import {
  commonFields,
  commonKeys,
  excludeFields,
  excludeKeys,
  pathGlobs,
  quorumFields,
  quorumKeys,
  withCamelCaseKeys,
} from './common.ts';

const kind = z.literal('pattern');

const entryKeys = { ...patternKeys, name: label.optional(), paths: pathGlobs.optional() };
const entryTable = z.strictObject(entryKeys).superRefine(isOnePattern);

export const unknownLanguage = `is missing, and the extensions in "paths" do not tell it; narrow them, as in "src/**/*.py", or set it to one of ${languageSchema.options.join(', ')}`;

export const patternTable = z
  .strictObject({
    kind,
    ...commonKeys,
    paths: pathGlobs,
    ...excludeKeys,
    language: languageSchema.optional(),
    containing: z.preprocess((value) => [value].flat(), z.array(entryTable).min(1)).optional(),
    require: z.array(z.strictObject({ ...entryKeys, ...quorumKeys }).superRefine(isOnePattern)).default([]),
    forbid: z.array(entryTable).default([]),
    at_least: z.int().min(1).optional(),
  })
  .superRefine((table, context) => {
    const { containing = [], require, forbid, at_least: atLeast = 0 } = table;
    const refuse = (key: string, message: string): void => context.addIssue({ code: 'custom', path: [key], message });
    if (require.length + forbid.length === 0) context.addIssue('has nothing to check; add "require" or "forbid"');
    if (atLeast > require.length) refuse('at_least', `is ${atLeast}, but "require" lists only ${require.length}`);
    if ([...containing, ...require, ...forbid].some((entry) => isSyntax(entry) && !languagesOf(table, entry))) {
      refuse('language', unknownLanguage);
    }
  })
  .transform(({ containing, require, forbid, ...table }) => ({
    ...table,
    ...(containing && { containing: containing.map(withCamelCaseKeys) }),
    require: require.map(withCamelCaseKeys),
    forbid: forbid.map(withCamelCaseKeys),
  }));

const entrySchema = patternSchema.extend({
  name: z.string().optional().describe('What a verdict calls it'),
  paths: z.array(z.string()).optional().describe("Which of the check's files it is for; by default all"),
});
export type PatternEntry = z.infer<typeof entrySchema>;

export const patternCheck = z.object({
  kind,
  ...commonFields,
  paths: z.array(z.string()),
  ...excludeFields,
  language: languageSchema.optional().describe("By default, what each file's extension says"),
  containing: z.array(entrySchema).optional().describe('Only files in which one of these is found are checked'),
  require: z.array(entrySchema.extend(quorumFields)),
  forbid: z.array(entrySchema),
  atLeast: z.int().optional().describe('How many of the required patterns must be found; by default all'),
});

/** The languages in which a check may have to read one of its patterns, or nothing if that is left open. */
export function languagesOf(
  check: { paths: string[]; language?: Language },
  entry: PatternEntry = {},
): Language[] | undefined {
  if (check.language) return [check.language];
  return (entry.paths && typesOfGlobs(languages, entry.paths)) ?? typesOfGlobs(languages, check.paths);
}
