import { runInNewContext } from 'node:vm';
import { regexOf } from '../../../core/checks/common.ts';
import type { Grade, Verdict } from '../grader.ts';

const matchMs = 2000;

export const gradeCommand: Grade<'command'> = (check, grader) =>
  grader.run(check, [], ({ exitCode, output }) => {
    if (exitCode !== 0) return { status: 'FAIL', detail: `exit code ${exitCode}` };
    return check.expect === undefined
      ? { status: 'PASS', detail: 'exit code 0' }
      : match(regexOf(check.expect), output);
  });

/** The submission chooses the output, so it could make a pattern backtrack for ever and hang the worker. */
function match(pattern: RegExp, output: string): Verdict {
  try {
    return runInNewContext('pattern.test(output)', { pattern, output }, { timeout: matchMs })
      ? { status: 'PASS', detail: `exit code 0, and the output matches ${pattern}` }
      : { status: 'FAIL', detail: `the output does not match ${pattern}` };
  } catch {
    return { status: 'FAIL', detail: `the output could not be matched against ${pattern} in ${matchMs / 1000} s` };
  }
}
