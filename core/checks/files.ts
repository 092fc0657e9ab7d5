import { z } from 'zod';
import { documentFormatSchema, documentFormats, typesOfGlobs } from '../matching/file-types.ts';
import { globs, text } from '../tasks/task-fields.ts';
import {
  commonFields,
  commonKeys,
  excludeFields,
  excludeKeys,
  pathGlobs,
  quorumFields,
  quorumKeys,
  regex,
  withCamelCaseKeys,
} from './common.ts';

const kind = z.literal('files');

const jsonTable = z.record(z.string(), z.unknown()).refine((table) => z.json().safeParse(table).success, {
  error: 'must hold only what JSON can; write a date as text',
});

const requirementTable = z
  .strictObject({
    path: pathGlobs,
    ...quorumKeys,
    min_bytes: z.int().min(1).optional(),
    beside: pathGlobs.optional(),
    regex: regex.optional(),
    format: documentFormatSchema.optional(),
    keys: z.array(text).min(1).optional(),
    values: jsonTable.optional(),
    schema: jsonTable.optional(),
  })
  .superRefine((table, context) => {
    if (isParsed(table) && !table.format && !typesOfGlobs(documentFormats, table.path)) {
      const message = `is missing, and the extension in "path" does not tell it; set it to one of ${documentFormatSchema.options.join(', ')}`;
      context.addIssue({ code: 'custom', path: ['format'], message });
    }
  })
  .transform(withCamelCaseKeys);

export const filesTable = z
  .strictObject({
    kind,
    ...commonKeys,
    ...excludeKeys,
    require: z
      .array(z.preprocess((value) => (typeof value === 'string' ? { path: value } : value), requirementTable))
      .default([]),
    forbid: globs.default([]),
  })
  .refine((table) => table.require.length + table.forbid.length > 0, 'has nothing to check; add "require" or "forbid"');

const requirementSchema = z.object({
  path: z.array(z.string()),
  ...quorumFields,
  minBytes: z.int().optional(),
  beside: z.array(z.string()).optional().describe("Globs that must each match something, from the file's own folder"),
  regex: z.string().optional().describe('A regular expression that its text must match'),
  format: documentFormatSchema.optional(),
  keys: z.array(z.string()).optional().describe('Dotted paths that the parsed file must have'),
  values: z.record(z.string(), z.unknown()).optional().describe('A part of the parsed file'),
  schema: z.record(z.string(), z.unknown()).optional().describe('A JSON Schema that the parsed file must fit'),
});
export type FileRequirement = z.infer<typeof requirementSchema>;

export const filesCheck = z.object({
  kind,
  ...commonFields,
  ...excludeFields,
  require: z.array(requirementSchema),
  forbid: z.array(z.string()).describe('Globs that no file, folder or link may match'),
});

export function isParsed({ format, keys, values, schema }: Partial<FileRequirement>): boolean {
  return [format, keys, values, schema].some((key) => key !== undefined);
}
