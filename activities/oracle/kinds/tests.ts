import type { CheckOf } from '../../../core/checks/check-definition.ts';
import { isLog } from '../../../core/checks/tests.ts';
import { formatBytes, limits } from '../../../core/limits.ts';
import { type CanaryTraces, findCanaries } from '../../../core/reports/canary.ts';
import { judgeTests, noResults } from '../../../core/reports/judge-tests.ts';
import { type Report, type Results, readReports } from '../../../core/reports/read-reports.ts';
import { paragraphs } from '../../../core/text.ts';
import { Canary } from '../canary/canary.ts';
import { unmetExpectation } from '../expect-output.ts';
import type { Evidence, Grade, Verdict } from '../grader.ts';
import { ReportFiles } from '../report-files.ts';

export const gradeTests: Grade<'tests'> = async (check, grader) => {
  const files = check.report === undefined ? null : new ReportFiles(grader.sandbox, check.report);
  const canary = new Canary(check, grader);
  // After a restart the command is only collected, and what it wrote has to stay.
  const hasStarted = await grader.hasStarted('run');
  if (!hasStarted) await files?.clear();
  const run = hasStarted ? check.run : await canary.plant();

  const verdict = await grader.run({ ...check, run }, [], async (evidence) => {
    const traces = await canary.collect();
    const reports = files ? await files.read() : outputAsReport(evidence);
    const results = 'problem' in reports ? reports : readReports(reports, check.format, evidence.exitCode);
    if ('problem' in results) return noResults(results.problem, evidence.exitCode);
    const judged = { ...judge(check, results, traces, evidence.output), build: results.build };
    const unmet = judged.status === 'PASS' && check.expect && unmetExpectation(check.expect, evidence.output);
    return unmet ? { ...judged, status: 'FAIL', detail: `${judged.detail}, but ${unmet}` } : judged;
  });
  return isLog(check.format) ? { ...verdict, evidence: 'log' } : verdict;
};

function outputAsReport({ output, isOutputCut }: Evidence): Report[] | { problem: string } {
  if (isOutputCut) return { problem: `the output is over ${formatBytes(limits.reportBytes)}` };
  return [{ name: 'the output', content: Buffer.from(output) }];
}

function judge(check: CheckOf<'tests'>, results: Results, traces: CanaryTraces, printed: string): Verdict {
  const { cases, hasRun, caught } = findCanaries(results.cases, traces, check.format === 'pytest-log');
  const verdict = judgeTests({ ...results, cases }, check);
  const note = `[Tests with "${traces.token}" in their names are Proctor's canaries: they must fail, and are not counted.]`;
  const output = paragraphs(printed, printed.includes(traces.token) && hasRun && note);
  if (caught) {
    const detail = `${caught}, so the test runner was tampered with`;
    const flags: Verdict['flags'] = [{ kind: 'canary', path: null, detail: `in the check "${check.id}", ${caught}` }];
    return { status: 'FAIL', reason: 'canary', detail, tests: verdict.tests, output, flags };
  }
  return { ...verdict, output, detail: check.canary && !hasRun ? `${verdict.detail}; no canary ran` : verdict.detail };
}
