import { z } from 'zod';
import { messageOf } from '../errors.ts';
import { tidy } from '../score.ts';
import { globs, label, seconds, text } from '../tasks/task-fields.ts';

/*
 * Each kind of check has a file here with two schemas: its table, as it is spelt in task.toml, and its definition, as
 * it is stored. A table's keys become the definition's in camel case.
 */

export const commonKeys = {
  id: label,
  weight: z.number().positive().max(1e9).default(1),
  category: label.optional(),
  timeout_sec: seconds.optional(),
  needs: z.array(z.string()).default([]),
  needs_docker: z.boolean().optional(),
};

export const commonFields = {
  id: z.string(),
  weight: z.number(),
  category: z.string().optional(),
  timeoutSeconds: z.number().positive(),
  needs: z.array(z.string()).describe('Checks that must pass before this one runs'),
  needsDocker: z.boolean().optional().describe("Whether it is SKIPPED without the task's image and sidecars"),
  step: z.string().optional().describe('The step of a multi-step task after which it runs'),
};

export function needsDocker(check: { kind: string; needsDocker?: boolean }): boolean {
  return check.needsDocker || ['compose', 'http', 'openapi'].includes(check.kind);
}

/** For the kinds that run a command. */
export const runKeys = { run: text, not_attempted_exit: z.int().min(1).max(255).optional() };

export const runFields = {
  run: z.string().describe('Run by the shell in the working directory'),
  notAttemptedExit: z.int().optional().describe('The exit code that means that the thing under test is absent'),
};

/** Globs of whole paths: one, or a list. */
export const pathGlobs = z.preprocess((value) => (typeof value === 'string' ? [value] : value), globs.min(1));

/** For the kinds that read the submission's files. */
export const excludeKeys = { exclude: globs.default([]) };
export const excludeFields = {
  exclude: z.array(z.string()).describe('Files and folders to pass over, as in `ignore`'),
};

/** For something that is required of some of the files. */
export const quorumKeys = {
  min_files: z.int().min(1).optional(),
  min_share: z.number().positive().max(1).optional(),
  round_down: z.boolean().optional(),
};

export const quorumFields = {
  minFiles: z.int().optional().describe('How many of the files it must hold for; by default one'),
  minShare: z.number().optional().describe('What fraction of them it must hold for, rounded up'),
  roundDown: z.boolean().optional().describe('Whether that share is rounded down instead'),
};

export function quorumOf(
  { minFiles = 1, minShare = 0, roundDown }: { minFiles?: number; minShare?: number; roundDown?: boolean },
  files: number,
): number {
  return Math.max(minFiles, (roundDown ? Math.floor : Math.ceil)(tidy(minShare * files)));
}

export function withCamelCaseKeys(table: object): Record<string, unknown> {
  const camelCase = (key: string): string => key.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  return Object.fromEntries(Object.entries(table).map(([key, value]) => [camelCase(key), value]));
}

/** The one reading of a regular expression in task.toml, for validating it and for grading with it. */
export function regexOf(source: string): RegExp {
  return new RegExp(source, 'm');
}

export const regex = text.superRefine((source, context) => {
  try {
    regexOf(source);
  } catch (error) {
    context.addIssue(`is not a JavaScript regular expression (${messageOf(error)})`);
  }
});
