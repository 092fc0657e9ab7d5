import { z } from 'zod';
import { messageOf } from '../errors.ts';
import { label, seconds, text } from '../task-fields.ts';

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
};

export const commonFields = {
  id: z.string(),
  weight: z.number(),
  category: z.string().optional(),
  timeoutSeconds: z.number().positive(),
  needs: z.array(z.string()).describe('Checks that must pass before this one runs'),
  step: z.string().optional().describe('The step of a multi-step task after which it runs'),
};

/** For the kinds that run a command. */
export const runKeys = { run: text, not_attempted_exit: z.int().min(1).max(255).optional() };

export const runFields = {
  run: z.string().describe('Run by the shell in the working directory'),
  notAttemptedExit: z.int().optional().describe('The exit code that means that the thing under test is absent'),
};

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
