import { z } from 'zod';
import { InputError } from '../errors.ts';
import { isInnerPath } from '../file-tree.ts';
import { quote } from '../parse.ts';
import { globs, seconds, text, variables } from '../tasks/task-fields.ts';
import type { CheckDefinition, CheckOf } from './check-definition.ts';

/* `[proctor.stack]`: how the submission's own Compose file is built and started, for the checks that judge it. */

const imageNames = z.array(text.regex(/^[A-Za-z0-9][\w.:@/-]*$/, "must be an image's name, such as postgres:17"));

export const stackTable = z
  .strictObject({
    port: z.int().min(1).max(65_535).optional(),
    ready: text.regex(/^\/\S*$/, 'must be a path that starts with "/"').optional(),
    images: imageNames.default([]),
    task_image_as: imageNames.default([]),
    exclude: globs.default([]),
    keep: globs.default([]),
    build_args: variables.default({}),
    memory_mb: z.int().min(6).default(2048),
    build_timeout_sec: seconds.default(1800),
    start_timeout_sec: seconds.default(600),
  })
  .refine((table) => table.images.length + table.task_image_as.length > 0, {
    error: 'allows no image; list what a submission may use in "images" or "task_image_as"',
  })
  .transform(
    (table): StackRules => ({
      port: table.port ?? null,
      ready: table.ready ?? null,
      images: table.images,
      taskImageAs: table.task_image_as,
      exclude: table.exclude,
      keep: table.keep,
      buildArgs: table.build_args,
      memoryMb: table.memory_mb,
      buildSeconds: table.build_timeout_sec,
      startSeconds: table.start_timeout_sec,
    }),
  );

export const stackRulesSchema = z.object({
  port: z.int().nullable().describe('The probe calls the service that declares it'),
  ready: z.string().nullable().describe('A path that must answer 200 before any scenario runs'),
  images: z.array(z.string()).describe('All that the stack may run or build on'),
  taskImageAs: z.array(z.string()).describe("Further names, each of which means the task's own image"),
  exclude: z.array(z.string()).describe('Globs left out of the source-only copy'),
  keep: z.array(z.string()).describe('Exceptions to `exclude`'),
  buildArgs: z.record(z.string(), z.string()).describe('Set in every stage of every build'),
  memoryMb: z.int().describe('The most that one service gets'),
  buildSeconds: z.number().describe('For all builds together'),
  startSeconds: z.number(),
});
export type StackRules = z.infer<typeof stackRulesSchema>;

/** A file of the task's `tests/`. */
export const hiddenFile = text.refine(isInnerPath, 'must be a path relative to tests/, with no "." or ".."');

export const scenarioFile = hiddenFile.regex(/\.m?js$/, 'must be a JavaScript module, whose name ends in .mjs or .js');

export type StackCheck = CheckOf<'compose' | 'http' | 'openapi'>;

export function usesStack(check: CheckDefinition): check is StackCheck {
  return check.kind === 'compose' || check.kind === 'http' || check.kind === 'openapi';
}

/** Throws unless the task says all that its checks need to know about the stack. */
export function requireStackRules(checks: readonly CheckDefinition[], rules: StackRules | null, source: string): void {
  for (const check of checks.filter(usesStack)) {
    const refuse = (key: string): never => {
      throw new InputError(`${source}: check ${quote(check.id)} needs ${quote(key)}, which is missing; add it`);
    };
    if (!rules) refuse('proctor.stack');
    if (check.kind === 'compose' && !check.ready) continue;
    if (!rules?.port) refuse('proctor.stack.port');
    if (check.kind === 'compose' && !rules?.ready) refuse('proctor.stack.ready');
  }
}
