import { describe, expect, test } from 'vitest';
import { buildReport } from '../../../core/analysis/build-report.ts';
import { type Outcome, observed, times, twoArms } from '../../support/simulated-runs.ts';

const report = (tasks: Outcome[][][], more = {}) => {
  const analysis = { ...twoArms, ...more };
  return buildReport(observed(tasks, analysis.arms), analysis);
};
const compare = (tasks: Outcome[][][], more = {}) => report(tasks, more).comparisons[0];
const passes = (count: number, total: number) => times(total, (index) => Number(index < count));
const [wins, ties, losses] = [
  [[0], [1]],
  [[1], [1]],
  [[1], [0]],
].map((task) => (count: number) => times(count, () => task));

// Counts and figures published by github.com/MongLong0214/commitlore (MIT).
test.each([
  [5, 30, 7, 30, '0.7480', ['-6.7', '-26.6', '13.8']],
  [0, 30, 5, 30, '0.0522', ['-16.7', '-33.6', '-2.0']],
  [4, 40, 8, 39, '0.2247', ['-10.5', '-26.7', '5.8']],
  [35, 56, 41, 56, '0.3117', ['-10.7', '-27.1', '6.5']],
])('%i/%i against %i/%i gives the published figures', (count, total, baseCount, baseTotal, fisher, points) => {
  const { p, pooled } = compare([[passes(baseCount, baseTotal), passes(count, total)]]);
  expect(p.fisher.toFixed(4)).toBe(fisher);
  expect([pooled.difference, ...pooled.interval].map((value) => (100 * value).toFixed(1))).toEqual(points);
});

describe('the ledger', () => {
  test('keeps an errored run in the account, beside the rate among scored runs', () => {
    const { arms, missing } = report([[[...passes(8, 9), 'errored']]], { arms: ['old'] });
    expect(arms[0]).toMatchObject({ solved: 8, n: 9, planned: 10, cases: { worst: 0.8, best: 0.9 } });
    expect(arms[0].ledger).toMatchObject({ scored: 9, errored: 1 });
    expect(missing).toMatchObject([{ standing: 'errored', run: 'run-0-0-9' }]);
  });

  test('warns when the missing runs could undo a verdict', () => {
    const { comparisons, warnings } = report([...wins(6), ...times(6, (): Outcome[][] => [[1], ['errored']])]);
    expect(comparisons[0]).toMatchObject({ verdict: 'higher', cases: { worst: 0, best: 0.5 } });
    expect(warnings).toContain('The runs with no score could undo the difference between new and old.');
  });

  test('counts help, retries and the cost of unscored runs', () => {
    const runs = observed([[[1, 0, 'errored']]]).map((run) => ({ ...run, usd: 2, retries: 1, assisted: ['judge'] }));
    const [arm] = buildReport(runs, twoArms).arms;
    expect(arm).toMatchObject({ usd: 2, usdPerSolved: 6, retries: 3, assisted: { judge: 2, rescue: 0 } });
  });
});

test('two passes in four give pass@2 of 5/6 and pass^2 of 1/6, and a k above the repeats is refused', () => {
  const [arm] = report([[passes(2, 4)]], { k: 2 }).arms;
  expect([arm.passAtK, arm.passHatK]).toEqual([expect.closeTo(5 / 6, 9), expect.closeTo(1 / 6, 9)]);
  expect(() => report([[passes(2, 4)]], { k: 5 })).toThrow('k is 5, but no task has more than 4 runs');
});

test('a value outside the range is refused', () => {
  expect(() => report([[[2], [1]]])).toThrow('run-0-0-0: score is 2; it must be from 0 to 1');
});

describe('a verdict', () => {
  const oneTaskDiffers = [[passes(0, 8), passes(8, 8)], ...ties(9)];

  test('holds for these tasks only below ten, and from ten on needs more than one task', () => {
    expect(compare(oneTaskDiffers.slice(0, 9))).toMatchObject({
      verdict: 'higher',
      summary: expect.stringContaining('these tasks only'),
      flipped: [{ task: 'task-0', baseline: 0, arm: 1 }],
    });
    expect(compare(oneTaskDiffers)).toMatchObject({ decidedBy: 'acrossTasks', verdict: 'inconclusive' });
    expect(compare(oneTaskDiffers, { decideBy: 'withinTasks' }).verdict).toBe('higher');
    expect(report(oneTaskDiffers).warnings).toEqual([
      'One task carries the whole difference between new and old: task-0.',
    ]);
  });

  test('is corrected for arms and for looks', () => {
    const threeArms = times(7, () => [[0], [1], [0]]);
    expect(compare(wins(7)).pAdjusted).toBe(1 / 64);
    expect(compare(threeArms, { arms: ['a', 'b', 'c'] }).pAdjusted).toBe(2 / 64);
    expect(compare(wins(7), { looks: 3 })).toMatchObject({ pAdjusted: 6 / 64, verdict: 'inconclusive' });
  });

  test('is withheld from an unfinished experiment', () => {
    const { final, summary, comparisons } = report([...wins(20), [['pending'], [1]]], { complete: false });
    expect([final, summary]).toEqual([false, expect.stringContaining('has not finished')]);
    expect(comparisons[0]).toMatchObject({ verdict: 'inconclusive', difference: 1, interval: null, pAdjusted: null });
  });

  test('takes more than a few ties to show that an arm is no worse', () => {
    expect(compare(ties(10), { margin: 0.05 }).noWorse).toBe('unknown');
    expect(compare(ties(100), { margin: 0.05 }).noWorse).toBe('yes');
    expect(compare(losses(20), { margin: 0.05 }).noWorse).toBe('no');
  });

  test('gives the cost ratio beside the margin', () => {
    const costs = { old: [1, 3], new: [0.5, 0.5] };
    const runs = observed(ties(100)).map((run, index) => ({ ...run, usd: costs[run.arm][index < 100 ? 0 : 1] }));
    // exp(±t(99) × 0.5 / √99)
    expect(buildReport(runs, { ...twoArms, margin: 0.05 }).summary).toContain(
      'It is no worse, within the margin of 5 points. It costs 0.25× as much (0.226× to 0.276×).',
    );
  });

  test('on an amount says neither better nor worse', () => {
    const costs = times(10, (task) => [[5 + task], [1 + task / 2]]);
    const { summary } = report(costs, { metric: 'usd', range: null });
    expect(summary).toMatch(/^new is lower than old on usd: -6.25 \(between/);
  });

  test('that is inconclusive says how much more it would take', () => {
    // McNemar's test takes about 320 pairs for a tenth when 40% disagree.
    const { needed } = compare([...wins(4), ...losses(4), ...ties(12)]);
    expect(needed.moreTasks + 20).toBeGreaterThan(300);
    expect(needed.moreTasks + 20).toBeLessThan(380);
    const opposed = times(10, (task) => [passes(5 * (task % 2), 5), passes(5 - 5 * (task % 2), 5)]);
    expect(compare(opposed).needed.moreRepeats).toBeNull();
  });
});

test.each([
  ['lower', losses(10), {}, false],
  ['lower', ties(10), {}, true],
  ['lower', [[[1], ['errored']]], {}, false],
  ['not-proven', wins(10), {}, true],
  ['not-proven', wins(10), { complete: false }, false],
  ['not-proven', ties(100), {}, false],
  ['not-proven', ties(100), { margin: 0.05 }, true],
])('the %s gate, case %#', (failOn, tasks, more, passed) => {
  expect(report(tasks, { failOn, ...more }).gate.passed).toBe(passed);
});
