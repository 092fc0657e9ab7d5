import { z } from 'zod';
import { isInnerPath } from '../file-tree.ts';
import { text } from '../tasks/task-fields.ts';
import { commonFields, commonKeys, regex, runFields, runKeys } from './common.ts';

const kind = z.literal('tests');
const formatSchema = z.enum(['junit', 'tap', 'pytest-log', 'cargo-log']);
export type ReportFormat = z.infer<typeof formatSchema>;

/** A log is read from the command's output, into which the code under test can print. */
export function isLog(format: ReportFormat | undefined): boolean {
  return format === 'pytest-log' || format === 'cargo-log';
}

const testIds = z.array(text);

export const testsTable = z
  .strictObject({
    kind,
    ...commonKeys,
    ...runKeys,
    report: text
      .refine((path) => isInnerPath(path.replace(/^\//, '')), 'must be a path or a glob with no "." or ".."')
      .optional(),
    format: formatSchema.optional(),
    require: testIds.default([]),
    fail_to_pass: testIds.optional(),
    pass_to_pass: testIds.optional(),
    partial: z.boolean().default(false),
    canary: z.boolean().optional(),
    expect: regex.optional(),
  })
  .superRefine((table, context) => {
    if (table.report === undefined && !isLog(table.format)) {
      const message = 'is missing; a tests check needs the path of its JUnit or TAP file';
      context.addIssue({ code: 'custom', path: ['report'], message });
    }
    if (table.partial && table.require.length === 0 && !table.fail_to_pass?.length) {
      const message = 'needs a fixed set of tests to share the weight among; list them in "require" or "fail_to_pass"';
      context.addIssue({ code: 'custom', path: ['partial'], message });
    }
  });

export const testsCheck = z.object({
  kind,
  ...commonFields,
  ...runFields,
  report: z.string().optional().describe('The path or glob of what `run` writes; a log may be its output instead'),
  format: formatSchema.optional(),
  require: z.array(z.string()).describe('Tests that must be present and pass, by name or classname.name'),
  failToPass: z.array(z.string()).optional().describe('Tests that the work is to make pass'),
  passToPass: z.array(z.string()).optional().describe('Tests that it must not break'),
  partial: z.boolean().describe('Whether each required test that passes earns its share'),
  canary: z.boolean().optional().describe('Whether to add a test that must fail; by default, if the runner is known'),
  expect: z.string().optional().describe('A regular expression that the output must also match, in multi-line mode'),
});
