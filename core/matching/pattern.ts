import { z } from 'zod';
import { regex } from '../checks/common.ts';
import { quote } from '../parse.ts';
import { text } from '../tasks/task-fields.ts';

const ruleKeys = () => ({
  pattern: z
    .union([
      text,
      z.strictObject({
        context: text,
        selector: text.optional(),
        strictness: z.enum(['cst', 'smart', 'ast', 'relaxed', 'signature']).optional(),
      }),
    ])
    .optional(),
  kind: text.optional(),
  regex: text.optional(),
  nthChild: z.union([z.int().positive(), text]).optional(),
  inside: relation.optional(),
  has: relation.optional(),
  precedes: relation.optional(),
  follows: relation.optional(),
  all: z.array(rule).min(1).optional(),
  any: z.array(rule).min(1).optional(),
  not: rule.optional(),
});

type Rule = Record<string, unknown>;

/** An ast-grep rule. ast-grep itself passes over a misspelt key in a relation, which would change what is found. */
const rule: z.ZodType<Rule> = z.lazy(() => z.strictObject(ruleKeys()));
const relation: z.ZodType<Rule> = z.lazy(() =>
  z.strictObject({
    ...ruleKeys(),
    stopBy: z.union([z.enum(['neighbor', 'end']), rule]).optional(),
    field: text.optional(),
  }),
);

export const syntaxKeys = { code: text.optional(), rule: rule.optional() };
export const patternKeys = {
  text: text.optional(),
  regex: regex.optional(),
  ...syntaxKeys,
  ignore_case: z.boolean().optional(),
};

export const syntaxFields = {
  code: z.string().optional().describe('Code to find in the syntax tree, in which $A is any node and $$$ any number'),
  rule: z.record(z.string(), z.unknown()).optional().describe('An ast-grep rule'),
};

/** Something to look for in a text. It has just one of `text`, `regex`, `code` and `rule`. */
export const patternSchema = z.object({
  text: z.string().optional(),
  regex: z.string().optional(),
  ...syntaxFields,
  ignoreCase: z.boolean().optional(),
});
export type Pattern = z.infer<typeof patternSchema>;

export interface Found {
  count: number;
  /** The first few. */
  matches: { line: number; text: string }[];
}

export function isSyntax(pattern: Pattern): boolean {
  return pattern.code !== undefined || pattern.rule !== undefined;
}

export function describePattern({ text, regex, code, rule }: Pattern): string {
  return rule ? `the rule ${JSON.stringify(rule).slice(0, 120)}` : quote(text ?? regex ?? code ?? '');
}

export function hasOneOf(...keys: string[]): (table: Record<string, unknown>, context: z.RefinementCtx) => void {
  return (table, context) => {
    if (keys.filter((key) => table[key] !== undefined).length !== 1) {
      context.addIssue(`must have just one of ${keys.map((key) => quote(key)).join(', ')}`);
    }
  };
}

export function isOnePattern(table: Pattern & { ignore_case?: boolean }, context: z.RefinementCtx): void {
  hasOneOf('text', 'regex', 'code', 'rule')(table, context);
  if (table.ignore_case && isSyntax(table)) {
    context.addIssue({ code: 'custom', path: ['ignore_case'], message: 'is only for "text" and "regex"' });
  }
}
