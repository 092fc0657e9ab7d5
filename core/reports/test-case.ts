import type { TestOutcome } from '../check.ts';

/** One result in a report, whatever the report's format. */
export interface TestCase {
  /** Depends on this test alone, so that it is the same in every run. */
  id: string;
  /** Shorter spellings, which several tests may share. */
  aliases: string[];
  outcome: TestOutcome;
  /** It ran and failed, and its runner holds that against no one: a todo, or pytest's xfail. */
  failedAsExpected?: boolean;
  /** Not a test: a group of them, or a file or program that did not report all of its tests. */
  standsFor?: 'group' | 'file';
}

export function hasFailed({ outcome }: TestCase): boolean {
  return outcome === 'failed' || outcome === 'errored';
}

/** Whether node:test could have given this name to a whole file. */
export function isScriptPath(name: string): boolean {
  return /^(\S+|\.{0,2}\/.*\.test)\.[cm]?[jt]s$/.test(name);
}

const severity: Record<TestOutcome, number> = { passed: 0, skipped: 2, failed: 3, errored: 4 };

function severityOf({ outcome, failedAsExpected }: TestCase): number {
  return outcome === 'skipped' && failedAsExpected ? 1 : severity[outcome];
}

export function worse(a: TestCase, b: TestCase): TestCase {
  return severityOf(b) > severityOf(a) ? b : a;
}

/** The worst case under each of the keys. */
export function worstBy(cases: readonly TestCase[], keysOf: (test: TestCase) => string[]): Map<string, TestCase> {
  const worst = new Map<string, TestCase>();
  for (const test of cases) for (const key of keysOf(test)) worst.set(key, worse(worst.get(key) ?? test, test));
  return worst;
}
