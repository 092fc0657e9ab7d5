import { describe, expect, test } from 'vitest';
import { bettingTest } from '../../../core/statistics/betting.ts';
import { pairedT, percentileBootstrap, ratioOfMeans } from '../../../core/statistics/estimates.ts';
import { pValue } from '../../../core/statistics/evidence.ts';
import { meanInterval } from '../../../core/statistics/mean-interval.ts';
import { holm } from '../../../core/statistics/multiplicity.ts';
import { signFlipTest, stratifiedTest } from '../../../core/statistics/permutation.ts';
import { hasPower, leastEnough } from '../../../core/statistics/power.ts';
import { fisher, newcombe, passAtK, passHatK, wilson } from '../../../core/statistics/proportions.ts';
import { seededRandom } from '../../../core/statistics/random.ts';
import { sampledSwaps } from '../../../core/statistics/swaps.ts';
import { times } from '../../support/simulated-runs.ts';
import cases from './reference-cases.json';

const sampling = { seed: 1, draws: 10_000 };
const near = (values: number[], digits = 8) => values.map((value) => expect.closeTo(value, digits));
const alternatives = ['two-sided', 'higher', 'lower'] as const;
const yeses = ({ count, total }) => times(total, (index) => Number(index < count));

describe(`agreement with ${cases.madeWith}`, () => {
  test.each(cases.proportions)('proportions %#', ({ arm, baseline, level, k, ...expected }) => {
    for (const side of alternatives) expect(fisher(arm, baseline, side)).toBeCloseTo(expected.fisher[side], 8);
    expect(wilson(arm, level)).toEqual(near(expected.wilson));
    expect(newcombe(arm, baseline, level)).toEqual(near(expected.newcombe));
    expect(meanInterval([yeses(arm)], { level, range: [0, 1] })).toEqual(near(expected.clopperPearson));
    expect([passAtK(arm, k), passHatK(arm, k)]).toEqual(near([expected.passAtK, expected.passHatK]));
  });

  test.each(cases.paired)('paired tasks %#', ({ baseline, arm, p, t, student, bootstrap, inverted }) => {
    const pairs = arm.map((value, task) => ({ baseline: [baseline[task]], arm: [value] }));
    const evidence = signFlipTest(pairs, sampling);
    // Three standard errors of a sampled two-sided p, at their largest.
    const tolerance = pairs.length <= 16 ? 1e-9 : 3 / Math.sqrt(sampling.draws);
    for (const side of alternatives) expect(Math.abs(pValue(evidence, side) - p[side])).toBeLessThan(tolerance);
    if (inverted) expect(evidence.bounds(0.025)).toEqual(near(inverted, 6));
    expect(pairedT(pairs).t).toBeCloseTo(t, 8);
    const values = pairs.map((pair) => pair.arm);
    expect(meanInterval(values, { level: 0.95, range: null })).toEqual(near(student));
    for (const [side, bound] of percentileBootstrap(pairs, 0.95, sampling).entries())
      expect(Math.abs(bound - bootstrap[side])).toBeLessThan(1.01 / pairs.length);
  });

  test.each(cases.stratified)('runs within tasks %#', ({ pairs, higher, lower }) => {
    const evidence = stratifiedTest(pairs, sampling);
    expect([evidence.higher, evidence.lower]).toEqual(near([higher, lower]));
    const sampled = sampledSwaps(pairs, 4000, seededRandom(1)).filter(({ gain }) => gain < 1e-9).length / 4000;
    expect(Math.abs(sampled - higher)).toBeLessThan(0.03);
  });

  test.each(cases.holm)("Holm's correction %#", ({ p, rejected, adjusted }) => {
    expect(holm(p, 0.05)).toMatchObject(near(adjusted).map((p, index) => ({ p, rejected: rejected[index] })));
  });

  test.each(cases.costRatio)('the cost ratio %#', ({ baseline, arm, expected }) => {
    const pairs = arm.map((value, task) => ({ baseline: [baseline[task]], arm: [value] }));
    const { ratio, bounds } = ratioOfMeans(pairs, 0.95);
    expect([ratio, ...bounds]).toEqual(near(expected, 6));
  });

  test.each(cases.gaffke)("an arm's interval %#", ({ values, bounds }) => {
    const byTask = values.map((value) => [value]);
    // The beta distribution only approximates the bound, and least well for a few tasks.
    for (const [side, bound] of meanInterval(byTask, { level: 0.95, range: [0, 1] }).entries())
      expect(Math.abs(bound - bounds[side])).toBeLessThan(values.length < 10 ? 0.035 : 0.02);
  });

  test.each(cases.power)('the tasks for 80% power %#', ({ effect, deviation, tasks }) => {
    const design = { test: 'acrossTasks', repeats: 1, tail: 0.025, width: 1 } as const;
    const noise = { betweenTasks: deviation ** 2, betweenRuns: 0, step: 0 };
    const least = leastEnough((count) => hasPower({ ...design, tasks: count }, noise, effect), 10_000);
    expect(Math.abs(least - Math.ceil(tasks))).toBeLessThanOrEqual(1);
  });

  test.each(cases.betting)('the sequential test %#', ({ differences, p, bounds }) => {
    const evidence = bettingTest(differences, 1);
    expect([evidence.higher, evidence.lower, ...evidence.bounds(0.025)]).toEqual(near([...p, ...bounds]));
  });
});

test("on one large yes/no task the normal approximation is close to Fisher's exact test", () => {
  const [arm, baseline] = [330, 300].map((count) => ({ count, total: 600 }));
  const evidence = stratifiedTest([{ arm: yeses(arm), baseline: yeses(baseline) }], sampling);
  expect(evidence.higher).toBeCloseTo(fisher(arm, baseline, 'higher'), 3);
  expect(evidence.bounds(0.025)).toEqual(near(newcombe(arm, baseline, 0.95), 2));
});
