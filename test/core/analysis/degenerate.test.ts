import fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildReport } from '../../../core/analysis/build-report.ts';
import { reportSchema } from '../../../core/analysis/report.ts';
import { type Outcome, observed, times, twoArms } from '../../support/simulated-runs.ts';

const report = (tasks: Outcome[][][], more = {}, usd = (_arm: string): number | null => null) => {
  const analysis = { ...twoArms, ...more };
  const runs = observed(tasks, analysis.arms).map((run) => ({ ...run, usd: usd(run.arm) }));
  return reportSchema.parse(buildReport(runs, analysis));
};

test('0/3 against 3/3 on one task is not proven, rules out a large loss, and names the least that could be', () => {
  const { comparisons, warnings } = report([[times(3, () => 0), times(3, () => 1)]]);
  expect(comparisons[0]).toMatchObject({ verdict: 'inconclusive', pAdjusted: 0.1, needed: { moreTasks: null } });
  expect(comparisons[0].interval).toEqual([expect.closeTo(-0.08, 2), 1]);
  expect(warnings).toEqual([expect.stringContaining('It takes at least 2 tasks or 4 repeats.')]);
});

test('one run an arm asks for as many repeats as two coins would take', () => {
  const [{ interval, needed }] = report([[[1], [1]]]).comparisons;
  expect(interval).toEqual([-0.975, 0.975]);
  expect(needed.moreRepeats).toBeGreaterThan(390);
  expect(needed.moreRepeats).toBeLessThan(430);
});

test('equal values leave room for a difference, and give no interval where there is no range', () => {
  const equal = times(10, () => [[0.5], [0.5]]);
  const [{ interval, pAdjusted, pairedT }] = report(equal).comparisons;
  expect([interval[0] < -0.2, interval[1] > 0.2, pAdjusted, pairedT]).toEqual([true, true, 1, null]);
  expect(report(equal, { range: null })).toMatchObject({
    arms: [{ interval: null }, { interval: null }],
    comparisons: [{ difference: 0, interval: null, verdict: 'inconclusive' }],
  });
});

test('an arm with nothing scored has no mean, and is not compared', () => {
  const { arms, comparisons, summary } = report([[[1], ['errored']]], { margin: 0.1 });
  expect(arms[1]).toMatchObject({ n: 0, mean: null, interval: null, passAtK: null, cases: { worst: 0, best: 1 } });
  expect(comparisons[0]).toMatchObject({ difference: null, verdict: 'inconclusive', noWorse: 'unknown' });
  expect(summary).toBe('new cannot be compared with old: no task has a value of score in both.');
});

test('a free arm has a cost ratio of 0, and a free baseline gives none', () => {
  const withFree = (free: string) =>
    report(
      times(3, () => [[1], [1]]),
      {},
      (arm) => Number(arm !== free),
    );
  expect(withFree('new').comparisons[0]).toMatchObject({ costRatio: 0, costRatioInterval: null });
  expect(withFree('old')).toMatchObject({ arms: [{ usdPerSolved: 0 }, {}], comparisons: [{ costRatio: null }] });
});

test('any report is finite, adds up, and agrees with itself', () => {
  const cell = (...values: Outcome[]) => fc.array(fc.constantFrom(...values), { maxLength: 3 });
  const task = fc.tuple(cell(0, 0, 0.3, 'errored'), cell(1, 1, 0.3, 0.1 + 0.2), cell(0, 0, 0.1, 1, 'skipped'));
  const choices = fc.record({
    range: fc.constantFrom([0, 1], null),
    alternative: fc.constantFrom('two-sided', 'higher', 'lower'),
    level: fc.constantFrom(0.5, 0.75, 0.95),
    decideBy: fc.constantFrom(undefined, 'acrossTasks'),
    looks: fc.constantFrom(1, 2),
    earlyStopping: fc.boolean(),
  });
  const property = fc.property(fc.array(task, { maxLength: 11, size: 'max' }), choices, (tasks, more) => {
    const made = report(tasks, { ...more, arms: ['a', 'b', 'c'], margin: 0.2 });
    expect(made.ledger.planned).toBe(tasks.flat(2).length);
    expect([made.summary, ...made.comparisons.map(({ summary }) => summary)].join()).not.toMatch(
      /NaN|null|∞|undefined/,
    );
    for (const { interval, verdict, noWorse, pAdjusted, difference } of made.comparisons) {
      expect(verdict !== 'inconclusive').toBe(pAdjusted !== null && pAdjusted <= 1 - more.level);
      if (!interval) continue;
      const [low, high] = interval;
      expect(low <= difference && difference <= high).toBe(true);
      expect([verdict === 'higher', verdict === 'lower']).toEqual([low > 0, high < 0]);
      expect([noWorse === 'yes', noWorse === 'no']).toEqual([low > -0.2, high < -0.2]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: Number(process.env.RUNS ?? 100) });
});
