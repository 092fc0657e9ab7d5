import fc from 'fast-check';
import { expect, test } from 'vitest';
import { advantagesOf, rewardOf } from '../../../core/induction/rewards.ts';
import { toMarkdown } from '../../../core/render/markdown.ts';
import { seededRandom } from '../../../core/statistics/random.ts';
import { mean, sum } from '../../../core/statistics/summaries.ts';
import { analyse } from '../../../core/studies/support/analyse.ts';
import { fewestSamples, isInSupport, labelOf, posteriorOf } from '../../../core/studies/support/labels.ts';
import { chanceByNoise, chanceOfAtLeast } from '../../../core/studies/support/noise.ts';
import { support } from '../../../core/studies/support/support.ts';
import cases from './support-cases.json' with { type: 'json' };

const seeded = { seed: 1, numRuns: 100 };
const near = (figures: number[], digits: number) => figures.map((figure) => expect.closeTo(figure, digits));
const options = { kind: 'support', epsilon: 0.05 } as const;

test('labels, posteriors, noise, tails and advantages agree with SciPy', () => {
  for (const { counts, epsilon, label, posterior, noise } of cases.changes) {
    const given = [{ count: counts[0], total: counts[1] }, { count: counts[2], total: counts[3] }, epsilon] as const;
    expect(labelOf(...given), counts.join()).toBe(label);
    expect(Object.values(posteriorOf(...given)), counts.join()).toEqual(near(posterior, 3));
    expect(Object.values(chanceByNoise(...given)), counts.join()).toEqual(near(noise, 8));
  }
  for (const { chances, count, p } of cases.tails) expect(chanceOfAtLeast(count, chances) / p).toBeCloseTo(1, 8);
  for (const { rewards, expected } of cases.advantages) expect(advantagesOf(rewards)).toEqual(near(expected, 10));
});

const solved = fc
  .integer({ min: 10, max: 300 })
  .chain((total) => fc.record({ count: fc.nat(total), total: fc.constant(total) }));

test('posteriors and the chances by noise each add up to 1, and a gain is a loss the other way round', () => {
  const property = fc.property(solved, solved, (before, after) => {
    for (const chancesOf of [posteriorOf, chanceByNoise]) {
      const chances = chancesOf(before, after, 0.05);
      expect(sum(Object.values(chances))).toBeCloseTo(1, 8);
      expect(chances.gained).toBeCloseTo(chancesOf(after, before, 0.05).lost, 8);
    }
    expect(labelOf(before, after, 0.05) === 'gained').toBe(labelOf(after, before, 0.05) === 'lost');
  });
  fc.assert(property, seeded);
});

test('the fewest samples are the first at which an unsolved task is out', () => {
  for (let thousandths = 1; thousandths < 500; thousandths += 1) {
    const [epsilon, total] = [thousandths / 1000, fewestSamples(thousandths / 1000)];
    expect([total - 1, total].map((n) => isInSupport({ count: 0, total: n }, epsilon))).toEqual([true, false]);
  }
});

test('a design is refused if its n could not tell in from out, or is under a k', () => {
  const tasks = [{ name: 't', checks: [{ kind: 'induction' }] }];
  const check =
    (samples: number, repeats: number, more = {}) =>
    () =>
      support.check({ ...options, ...more }, [{ name: 'a', spec: { agent: 'sample', samples } }], tasks, repeats);
  expect(check(3, 3)).toThrow('fewer than 10 candidates, and arm "a" has 9');
  expect(check(5, 2)).not.toThrow();
  expect(check(10, 1, { k: [11] })).toThrow('pass@11');
  expect(check(10, 1, { epsilon: 0.99 })).toThrow('always solved');
});

const trialOf = (arm: string, round: number, task: string, c: number, n = 10) => ({
  ...{ arm, round, task, standing: 'scored' },
  facts: { model: `${arm}-${round}`, planned: 10, n, c, fitted: c, flags: { disagreement: 0, table: 0, overlap: 0 } },
});
const line = (arm: string, ...rounds: number[][]) =>
  rounds.flatMap((counts, round) => counts.map((c, task) => trialOf(arm, round, `t${task}`, c)));

test("gains stand beside those of the random reward in the same round, and repeats add up to a task's n", () => {
  const arms = [
    { name: 'base', spec: {} },
    ...['verified', 'random'].map((name) => ({ name, spec: { reward: name } })),
  ];
  const trials = [
    ...line('random', [0, 0, 0, 5], [1, 0, 0, 5], [1, 1, 0, 0]),
    ...line('verified', [0, 0, 0, 5], [2, 2, 0, 5], [3, 3, 3, 9]),
    ...line('base', [0, 0, 0, 5]),
    trialOf('base', 0, 't3', 1),
  ];
  const { findings, warnings } = analyse(options, { trials, arms });

  expect(findings.rows[3]).toMatchObject({ arm: 'base', n: 20, c: 6, label: null, passAtK: { 1: 0.3, 20: 1 } });
  expect(
    findings.checkpoints.map(({ model, change }) => [model, change?.labels.gained, change?.randomReward?.gained]),
  ).toEqual([
    ['base-0', undefined, undefined],
    ['verified-0', 0, 0],
    ['verified-1', 2, 1],
    ['verified-2', 3, 2],
    ['random-0', 0, undefined],
    ['random-1', 1, undefined],
    ['random-2', 2, undefined],
  ]);
  expect([findings.checkpoints[3].change.randomReward.onlyHere, warnings]).toEqual([1, []]);
  expect(toMarkdown(support.render(findings))).toMatch(
    /verified +\| +2 \| +3 \| +0\.3 \| 0\.0\d+ \| +2 \| +0 \| +1 \| +0 \|/,
  );
});

test('a task with too few candidates has no label, and is not counted as in', () => {
  const trials = [
    ...line('a', [0, 0]),
    trialOf('b', 0, 't0', 0, 2),
    { ...trialOf('b', 0, 't1', 0), standing: 'errored', facts: null },
  ];
  const { findings, warnings } = analyse(options, { trials, arms: ['a', 'b'].map((name) => ({ name, spec: {} })) });
  expect(findings.checkpoints[1]).toMatchObject({ tasks: 0, inSupport: 0, change: null });
  expect(warnings).toEqual([
    expect.stringMatching(/^1 run had fewer/),
    expect.stringMatching(/^2 rows .* fewer than 10/),
  ]);
});

test('when nothing changes, the gains are as many as noise is said to give, and are seldom significant', () => {
  const random = seededRandom(1);
  const draw = (rate: number) => ({ count: sum(Array.from({ length: 16 }, () => Number(random() < rate))), total: 16 });
  const studies = Array.from({ length: 300 }, () => {
    const pairs = Array.from({ length: 30 }, () => random() ** 4).map(
      (rate) => [draw(rate), draw(rate), 0.05] as const,
    );
    const gained = pairs.filter((pair) => labelOf(...pair) === 'gained').length;
    const chances = pairs.map((pair) => chanceByNoise(...pair).gained);
    return { gained, said: sum(chances), isSignificant: Number(chanceOfAtLeast(gained, chances) <= 0.05) };
  });
  const meanOf = (name: string) => mean(studies.map((study) => study[name]));
  expect(meanOf('gained') / meanOf('said')).toBeCloseTo(1, 1);
  expect(meanOf('isSignificant')).toBeLessThanOrEqual(0.05);
});

test('the random reward is a fair coin of the seed, the task and the code, and knows nothing of the results', () => {
  const base = { seed: 1, task: 't', code: 'c', isWellFormed: true, passed: 2, total: 2 };
  for (const field of ['seed', 'task', 'code']) {
    const tossed = (more = {}) =>
      Array.from({ length: 1000 }, (_, at) => rewardOf('random', { ...base, ...more, [field]: at }));
    expect(mean(tossed())).toBeCloseTo(0.5, 1);
    expect(tossed({ isWellFormed: false, passed: 0 })).toEqual(tossed());
  }
  expect(['verified', 'partial', 'format-only'].map((name) => rewardOf(name, { ...base, passed: 1 }))).toEqual([
    0, 0.5, 1,
  ]);
  expect([advantagesOf([1]), advantagesOf([1 / 3, 1 / 3, 1 / 3])]).toEqual([[0], [0, 0, 0]]);
});
