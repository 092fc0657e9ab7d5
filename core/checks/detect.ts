import { z } from 'zod';
import { messageOf } from '../errors.ts';
import { languageSchema } from '../matching/file-types.ts';
import { text } from '../tasks/task-fields.ts';
import { commonFields, commonKeys } from './common.ts';

const kind = z.literal('detect');

const surfaceSchema = z.enum(['transcript', 'diff', 'commits', 'artifacts', 'code', 'any']);
export type Surface = z.infer<typeof surfaceSchema>;

const matcherSchema = z
  .strictObject({
    kind: z.enum(['literal', 'regex', 'syntax']),
    value: text,
    in: surfaceSchema.default('any'),
    label: text.optional(),
    flags: z
      .string()
      .regex(/^[imsu]*$/, 'may hold only i, m, s and u')
      .optional()
      .describe('Of a regex; `i` by default'),
    language: languageSchema.optional().describe('Narrows a syntax pattern to files of one language'),
  })
  .refine(({ kind, flags }) => flags === undefined || kind === 'regex', {
    path: ['flags'],
    message: 'is only for a regex',
  })
  .refine(({ kind, language }) => language === undefined || kind === 'syntax', {
    path: ['language'],
    message: 'is only for a syntax pattern',
  })
  .superRefine(({ kind, value, flags = 'i' }, context) => {
    try {
      if (kind === 'regex') new RegExp(value, flags);
    } catch (error) {
      context.addIssue({
        code: 'custom',
        path: ['value'],
        message: `is not a JavaScript regular expression (${messageOf(error)})`,
      });
    }
  });
export type Matcher = z.infer<typeof matcherSchema>;

const matchers = z.array(matcherSchema).max(100);

export const matcherGroup = z.strictObject({ any_of: matchers.default([]), all_of: matchers.default([]) });

export const detectTable = z
  .strictObject({ kind, ...commonKeys, ...matcherGroup.shape })
  .refine(({ any_of, all_of }) => any_of.length + all_of.length > 0, 'needs a matcher in "any_of" or "all_of"');

export const detectCheck = z.object({
  kind,
  ...commonFields,
  anyOf: matchers.describe('The check fails if one of these matches, and every one of `allOf`'),
  allOf: matchers,
});

/** Whether it starts at the mark of a line in a unified diff, as `^\+.*redis` does. */
export function readsMarks({ kind, value }: Matcher): boolean {
  return kind === 'regex' && /^(\((\?:)?)*(\^(\\\+|\\?-|\[[+-]+\])|\^?(diff --git|\\\+\\\+\\\+ ))/.test(value);
}

export function labelOf({ label, kind, value }: Matcher): string {
  return label ?? `${kind}:${value}`;
}
