import { z } from 'zod';
import { type CheckDefinition, expectPattern, inNeedsOrder } from './check-definition.ts';
import { InputError, messageOf } from './errors.ts';
import { parseInput, quote } from './parse.ts';
import { absolutePath, label, seconds, text } from './task-fields.ts';

/** Harbor has bash execute the file, so that a `#!` line is honoured and a file without one is a bash script. */
export const defaultRewardCommand = 'bash -c /tests/test.sh';

const common = {
  id: label,
  weight: z.number().positive().max(1e9).default(1),
  category: label.optional(),
  timeout_sec: seconds.optional(),
  needs: z.array(z.string()).default([]),
  not_attempted_exit: z.int().min(1).max(255).optional(),
};

const pattern = text.superRefine((expect, context) => {
  try {
    expectPattern(expect);
  } catch (error) {
    context.addIssue(`is not a JavaScript regular expression (${messageOf(error)})`);
  }
});

const reportPath = z
  .string({
    error: ({ input }) => (input === undefined ? 'is missing; a tests check needs the path of its JUnit file' : null),
  })
  .refine((path) => !path.includes('*'), 'must name one file, not a glob')
  .pipe(absolutePath);

/** One `[[proctor.checks]]` table, as it is spelt in task.toml. */
const checkTableSchema = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('command'), ...common, run: text, expect: pattern.optional() }),
  z.strictObject({
    kind: z.literal('tests'),
    ...common,
    run: text,
    report: reportPath,
    require: z.array(text).default([]),
  }),
  z.strictObject({
    kind: z.literal('reward'),
    ...common,
    run: text.default(defaultRewardCommand),
    reward_key: text.optional(),
  }),
]);

/** The checks that a task's tables declare, or else the one `reward` check of a Harbor task. */
export function parseChecks(
  tables: readonly Record<string, unknown>[],
  defaultTimeoutSeconds: number,
  source: string,
): CheckDefinition[] {
  const declared = tables.length > 0 ? tables : [{ id: 'reward', kind: 'reward' }];
  const checks = declared.map((table, index) => {
    const name = typeof table.id === 'string' ? quote(table.id) : `number ${index + 1}`;
    return definitionOf(parseInput(checkTableSchema, table, `${source}: check ${name}`), defaultTimeoutSeconds);
  });
  try {
    inNeedsOrder(checks);
  } catch (error) {
    throw new InputError(`${source}: ${messageOf(error)}`);
  }
  return checks;
}

function definitionOf(table: z.infer<typeof checkTableSchema>, defaultTimeoutSeconds: number): CheckDefinition {
  const { timeout_sec: timeoutSeconds = defaultTimeoutSeconds, not_attempted_exit: notAttemptedExit, ...rest } = table;
  const renamed = { timeoutSeconds, ...(notAttemptedExit && { notAttemptedExit }) };
  if (rest.kind !== 'reward') return { ...rest, ...renamed };
  const { reward_key: rewardKey, ...reward } = rest;
  return { ...reward, ...renamed, ...(rewardKey && { rewardKey }) };
}
