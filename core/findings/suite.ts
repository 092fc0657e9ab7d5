import type { CheckDefinition } from '../checks/check-definition.ts';
import { conventionsOf } from '../from-commit/conventions.ts';

/** Globs for the tests of a task's `fix` checks, and for what decides how they are run, given the repository's paths. */
export function suiteOf(
  checks: readonly CheckDefinition[],
  paths: readonly string[],
): { tests: string[]; settings: string[] } {
  const suites = checks.flatMap((check) =>
    check.kind === 'fix' ? conventionsOf(paths, { test: check.run, testFiles: check.testFiles }) : [],
  );
  return { tests: suites.flatMap(({ tests }) => tests), settings: suites.flatMap(({ settings }) => settings) };
}
