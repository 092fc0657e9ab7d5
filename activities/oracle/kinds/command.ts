import { regexOf } from '../../../core/checks/common.ts';
import { unmetExpectation } from '../expect-output.ts';
import type { Grade } from '../grader.ts';

export const gradeCommand: Grade<'command'> = (check, grader) =>
  grader.run(check, [], ({ exitCode, output }) => {
    if (exitCode !== 0) return { status: 'FAIL', detail: `exit code ${exitCode}` };
    if (check.expect === undefined) return { status: 'PASS', detail: 'exit code 0' };
    const unmet = unmetExpectation(check.expect, output);
    return unmet
      ? { status: 'FAIL', detail: unmet }
      : { status: 'PASS', detail: `exit code 0, and the output matches ${regexOf(check.expect)}` };
  });
