import { expect, test } from 'vitest';
import { buildReport } from '../../../core/analysis/build-report.ts';
import { hasAnswer } from '../../../core/analysis/early-stop.ts';
import { type Outcome, observed, times, twoArms } from '../../support/simulated-runs.ts';

const stopping = { ...twoArms, earlyStopping: true };
const tasks = (count: number, ...outcomes: Outcome[]) => times(count, () => outcomes.map((outcome) => [outcome]));

test('eight straight wins are an answer, and seven are not', () => {
  expect([7, 8].map((count) => hasAnswer(observed(tasks(count, 0, 1)), stopping))).toEqual([false, true]);
});

test('tasks after one that is unfinished do not count', () => {
  expect(hasAnswer(observed([...tasks(1, 0, 'pending'), ...tasks(20, 0, 1)]), stopping)).toBe(false);
});

test('every comparison must be settled, by its verdict or by the margin', () => {
  const arms = ['a', 'b', 'c'];
  const runs = observed(tasks(60, 0, 1, 0), arms);
  expect([undefined, 0.1].map((margin) => hasAnswer(runs, { ...stopping, arms, margin }))).toEqual([false, true]);
  expect(buildReport(runs, { ...stopping, arms, margin: 0.1 }).comparisons).toMatchObject([
    { verdict: 'higher' },
    { verdict: 'inconclusive', noWorse: 'yes' },
  ]);
});

test('the report keeps the verdict that stopped it, and misses none of the runs that were spared', () => {
  const runs = observed([...tasks(8, 0, 1), ...tasks(3, 1, 0), ...tasks(9, 'skipped', 'skipped')]);
  const report = buildReport(runs, { ...stopping, complete: true });
  expect(report).toMatchObject({ final: true, missing: [], ledger: { cancelled: 18 } });
  expect(report.comparisons).toMatchObject([{ verdict: 'higher', decidedBy: 'sequential', cases: { worst: 1 } }]);
  expect(report.summary).toContain('after 8 of 20 tasks');
  expect(report.warnings).toEqual([expect.stringContaining('6 runs of tasks after the early stop')]);
});

test('a metric with no range never stops early, and the report says so', () => {
  const [runs, analysis] = [observed(tasks(20, 0, 1)), { ...stopping, range: null }];
  expect(hasAnswer(runs, analysis)).toBe(false);
  expect(buildReport(runs, analysis).warnings).toEqual([expect.stringContaining('Early stopping is off')]);
});
