import { judgeTests } from '../../../core/reports/judge-tests.ts';
import type { Grade } from '../grader.ts';

export const gradeTests: Grade<'tests'> = (check, grader) =>
  grader.run(check, check.report ? [check.report] : [], ({ exitCode, files: [report = null] }) => {
    const { passed, ...verdict } = judgeTests({
      report,
      reportPath: check.report ?? 'a report',
      exitCode,
      require: check.require,
    });
    return { status: passed ? 'PASS' : 'FAIL', ...verdict };
  });
