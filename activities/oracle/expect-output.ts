import { runInNewContext } from 'node:vm';
import { regexOf } from '../../core/checks/common.ts';

const matchMs = 2000;

/**
 * Why the output does not meet a check's `expect`, or null if it does. The submission chooses the output, so it could
 * make a pattern backtrack for ever and hang the worker.
 */
export function unmetExpectation(expect: string, output: string): string | null {
  const pattern = regexOf(expect);
  try {
    const matches = runInNewContext('pattern.test(output)', { pattern, output }, { timeout: matchMs });
    return matches ? null : `the output does not match ${pattern}`;
  } catch {
    return `the output could not be matched against ${pattern} in ${matchMs / 1000} s`;
  }
}
