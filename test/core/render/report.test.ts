import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { formatDocument } from '../../../cli/format-document.ts';
import { buildReport } from '../../../core/analysis/build-report.ts';
import { dollars, pValue, scaleOf } from '../../../core/render/figures.ts';
import { renderReport } from '../../../core/render/render-report.ts';
import { reportDocument } from '../../../core/render/report-document.ts';
import { readResults } from '../../../core/rows/read-results.ts';

/** Each score is a run of a task of its own. */
function reportOf(scores: Record<string, (number | null)[]>, more = {}) {
  const rows = Object.entries(scores).flatMap(([arm, values]) => values.map((score, task) => ({ task, arm, score })));
  const fields = { taskField: 'task', armField: 'arm', metric: 'score' };
  const { observations, ...design } = readResults(JSON.stringify(rows), 'rows', fields);
  return buildReport(observations, { id: null, name: 'trial', metric: 'score', ...design, ...more });
}

const terminal = (report) => formatDocument(reportDocument(report));
const csv = (report) => parse(renderReport(report, 'csv'), { columns: true });
const worse = reportOf({ old: Array(10).fill(1), new: Array(10).fill(0) }, { failOn: 'lower' });

test('the verdict comes first in every format', () => {
  const verdict = 'new is lower than old on score: -100.0 points';
  expect(terminal(worse).slice(0, verdict.length)).toBe(verdict);
  expect(renderReport(worse, 'markdown').slice(0, verdict.length + 2)).toBe(`**${verdict}`);
  expect(csv(worse)[0].text.slice(0, verdict.length)).toBe(verdict);
});

test('the deciding test is marked, and a gate comes last, where a log is read', () => {
  expect(terminal(worse)).toMatch(/Across tasks \(sign-flip\), decides +-100.0 points .* 0.0020\n/);
  expect(terminal(worse)).toMatch(/\nGate\nFailed: .*$/);
});

test('an errored run is shown both in and out of the denominator', () => {
  const text = terminal(reportOf({ old: [1, 1, 1, 1, 1, 1, 1, 1, 0, null] }));
  expect(text).toMatch(/Solved, of scored +Solved, of planned.*\nold +8\/9 \(88.9%\) +8\/10 \(80.0%\) +80.0% +90.0%/);
  expect(text).toMatch(/Scored +Partial +Errored.*\nold +10 +9 +0 +1 /);
  expect(text).toMatch(/9 +old +item 10 +errored +"score" is empty/);
});

test.each([
  ['one run an arm', reportOf({ old: [1], new: [0] })],
  ['no shared task', reportOf({ old: [1, null], new: [null, 0] })],
  ['an arm with no score', reportOf({ old: [1, 0], new: [null, null], third: [0.5, 1] }, { margin: 0.1 })],
  ['an unfinished experiment', reportOf({ old: [1, 0], new: [1, 1] }, { complete: false })],
  ['an amount, tested on one side', reportOf({ old: [30, 50], new: [30, 50] }, { alternative: 'higher' })],
])('a report of %s shows no figure that it lacks', (_, report) => {
  expect(terminal(report) + renderReport(report, 'csv')).not.toMatch(/null|undefined|NaN|Infinity|∞/);
});

test('CSV has each figure as a plain number, negative ones too', () => {
  const [low, high] = worse.comparisons[0].interval.map(String);
  expect(csv(worse)).toContainEqual(
    expect.objectContaining({
      section: 'comparison',
      arm: 'new',
      baseline: 'old',
      name: 'difference',
      value: '-1',
      low,
      high,
    }),
  );
});

test.each(['=1+1', '+cmd', '-2+3', '@SUM(A1)', '＝1'])('a spreadsheet does not run an arm called %s', (arm) => {
  const rows = csv(reportOf({ old: Array(10).fill(0), [arm]: Array(10).fill(1) }));
  expect(rows.filter((row) => row.arm === `'${arm}`).length).toBeGreaterThan(0);
  expect(rows.flatMap((row) => [row.arm, row.text]).filter((text) => text.startsWith(arm))).toEqual([]);
});

test('figures keep the digits that say something', () => {
  expect([0, 0.00123, 0.05, 1.6, 1234.5].map(dollars)).toEqual(['$0.00', '$0.0012', '$0.050', '$1.60', '$1,234.50']);
  expect([0.00001, 0.748, null].map(pValue)).toEqual(['<0.0001', '0.7480', null]);
  expect([-0.00001, 0.11].map(scaleOf({ range: [0, 1] }).difference)).toEqual(['0.0 points', '+11.0 points']);
});

test.each(['lower', 'not-proven'])('the gate %s passes only with a verdict', (failOn) => {
  const better = { old: Array(10).fill(0), new: Array(10).fill(1) };
  const gates = [
    reportOf(better, { failOn }),
    reportOf(better, { failOn, complete: false }),
    reportOf({ new: better.new }, { failOn }),
  ].map(({ gate }) => gate.passed);
  expect(gates).toEqual([true, false, false]);
});
