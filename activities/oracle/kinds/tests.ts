import { formatBytes, limits } from '../../../core/limits.ts';
import { judgeTests, noResults } from '../../../core/reports/judge-tests.ts';
import { type Report, readReports } from '../../../core/reports/read-reports.ts';
import type { Evidence, Grade } from '../grader.ts';
import { ReportFiles } from '../report-files.ts';

export const gradeTests: Grade<'tests'> = async (check, grader) => {
  const files = check.report === undefined ? null : new ReportFiles(grader.sandbox, check.report);
  if (!(await grader.hasStarted('run'))) await files?.clear();

  const verdict = await grader.run(check, [], async (evidence) => {
    const reports = files ? await files.read() : outputAsReport(evidence);
    const results = 'problem' in reports ? reports : readReports(reports, check.format, evidence.exitCode);
    return 'problem' in results ? noResults(results.problem, evidence.exitCode) : judgeTests(results, check);
  });
  return check.format === 'pytest-log' ? { ...verdict, evidence: 'log' } : verdict;
};

function outputAsReport({ output, isOutputCut }: Evidence): Report[] | { problem: string } {
  if (isOutputCut) return { problem: `the output is over ${formatBytes(limits.reportBytes)}` };
  return [{ name: 'the output', content: Buffer.from(output) }];
}
