import { describe, expect, test } from 'vitest';
import { decide } from '../../core/analysis/decide.ts';
import { designPower } from '../../core/analysis/design.ts';
import { tasksToAnswer } from '../../core/analysis/early-stop.ts';
import { gridOf } from '../../core/analysis/grid.ts';
import { meanInterval } from '../../core/statistics/mean-interval.ts';
import { seededRandom } from '../../core/statistics/random.ts';
import { mean } from '../../core/statistics/summaries.ts';
import { mixedDifficulty, observed, simulatedRuns, times, twoArms } from '../support/simulated-runs.ts';

const experiments = 1000;
const twoErrors = (rate: number) => 2 * Math.sqrt((rate * (1 - rate)) / experiments);
const stopping = { ...twoArms, earlyStopping: true };

/** The baseline averages (1 - effect) / 2. The arm gains `effect` on average, and most on the hardest tasks. */
function simulate(random, { tasks, repeats, effect = 0, checks = 1 }) {
  return times(tasks, () => {
    const chance = (1 - effect) * mixedDifficulty(random);
    const gain = ((1 - chance) * 2 * effect) / (1 + effect);
    const [baseline, arm] = [chance, chance + gain].map((own) => simulatedRuns(random, own, repeats, checks));
    return { baseline, arm, chance, gain };
  });
}

const observationsOf = (pairs) => observed(pairs.map(({ baseline, arm }) => [baseline, arm]));
const differs = (pairs, analysis = twoArms) => decide([pairs], analysis)[0].verdict !== 'inconclusive';
const stopOf = (pairs, analysis = stopping) => tasksToAnswer(gridOf(observationsOf(pairs), analysis), analysis);

/** Prints each figure, for docs/statistics.md. */
function rate(name: string, happens: (random) => boolean): number {
  const random = seededRandom(1);
  const share = mean(times(experiments, () => Number(happens(random))));
  console.log(`${name}: ${(100 * share).toFixed(1)}%`);
  return share;
}

describe('identical arms are called different in at most 5% of experiments', () => {
  const allowed = 0.05 + twoErrors(0.05);

  test.for([
    { tasks: 1, repeats: 20 },
    { tasks: 5, repeats: 5 },
    { tasks: 10, repeats: 5 },
    { tasks: 10, repeats: 5, checks: 20 },
    { tasks: 30, repeats: 3 },
    { tasks: 520, repeats: 1 },
  ])('%j', (design, { task }) => {
    expect(rate(`false, ${task.name}`, (random) => differs(simulate(random, design)))).toBeLessThan(allowed);
  });

  test.for([1, 3])('with a look after each of 100 tasks of %i repeats', (repeats, { task }) => {
    const stops = (random) => stopOf(simulate(random, { tasks: 100, repeats })) !== null;
    expect(rate(`false, ${task.name}`, stops)).toBeLessThan(allowed);
  });

  test('with three arms against one baseline', ({ task }) => {
    const anyDiffers = (random) => {
      const tasks = simulate(random, { tasks: 10, repeats: 5, checks: 4 });
      const arms = times(3, () => tasks.map((pair) => ({ ...pair, arm: simulatedRuns(random, pair.chance, 5, 4) })));
      return decide(arms, { ...twoArms, arms: ['a', 'b', 'c', 'd'] }).some(({ verdict }) => verdict !== 'inconclusive');
    };
    expect(rate(`false, ${task.name}`, anyDiffers)).toBeLessThan(allowed);
  });
});

test('extending until there is a verdict at most doubles the error rate', () => {
  const everDiffers = (random) => {
    const pairs = simulate(random, { tasks: 25, repeats: 3 });
    return [10, 15, 20, 25].some((tasks, look) => differs(pairs.slice(0, tasks), { ...twoArms, looks: look + 1 }));
  };
  expect(rate('false, over four looks', everDiffers)).toBeLessThan(0.1);
});

describe.each([1, 3, 5, 10, 30])('with %i tasks, an interval covers at least 93 times in 100', (tasks) => {
  const holds = ([low, high], truth) => low <= truth && truth <= high;

  test.for([
    { repeats: 1, effect: 0.15 },
    { repeats: 5, effect: 0.3 },
    { repeats: 3, effect: 0.1, checks: 4 },
  ])('%j', (design, { task }) => {
    const ofDifference = rate(`cover difference, ${tasks} tasks, ${task.name}`, (random) => {
      const pairs = simulate(random, { tasks, ...design });
      const [{ bounds, decidedBy }] = decide([pairs], twoArms);
      return holds(bounds, decidedBy === 'withinTasks' ? mean(pairs.map(({ gain }) => gain)) : design.effect);
    });
    const ofMean = rate(`cover mean, ${tasks} tasks, ${task.name}`, (random) => {
      const pairs = simulate(random, { tasks, ...design });
      const values = pairs.map(({ baseline }) => baseline);
      const truth = tasks === 1 ? pairs[0].chance : (1 - design.effect) / 2;
      return holds(meanInterval(values, { level: 0.95, range: [0, 1] }), truth);
    });
    expect(Math.min(ofDifference, ofMean)).toBeGreaterThanOrEqual(0.93);
  });
});

test.each([1, 3])('a 30-point effect on 100 tasks of %i repeats stops by half of them at the median', (repeats) => {
  const random = seededRandom(1);
  const stops = times(experiments, () => stopOf(simulate(random, { tasks: 100, repeats, effect: 0.3 })) ?? 100);
  const median = stops.sort((a, b) => a - b)[experiments / 2];
  console.log(`median stop, ${repeats} repeats: ${median} tasks`);
  expect(median).toBeLessThanOrEqual(50);
});

test('a margin that the arm just misses is called no worse in at most 2.5%', () => {
  const isNoWorse = (random) => {
    const pairs = simulate(random, { tasks: 30, repeats: 1, effect: 0.05 });
    const swapped = pairs.map(({ baseline, arm }) => ({ baseline: arm, arm: baseline }));
    return decide([swapped], { ...twoArms, margin: 0.05 })[0].noWorse === 'yes';
  };
  expect(rate('false, no worse', isNoWorse)).toBeLessThan(0.025 + twoErrors(0.025));
});

test('the interval of an early stop covers at least 93%', () => {
  const covers = (random) => {
    const pairs = simulate(random, { tasks: 60, repeats: 1, effect: 0.3 });
    const [low, high] = decide([pairs.slice(0, stopOf(pairs) ?? 60)], stopping)[0].bounds;
    return low <= 0.3 && 0.3 <= high;
  };
  expect(rate('cover, early stop', covers)).toBeGreaterThanOrEqual(0.93);
});

test.for([
  { tasks: 3, repeats: 5 },
  { tasks: 10, repeats: 5 },
  { tasks: 40, repeats: 1 },
  { tasks: 60, repeats: 2, earlyStopping: true },
])("a dry run's smallest effect is found about 4 times in 5, %j", ({ tasks, repeats, earlyStopping }, { task }) => {
  const { detectable } = designPower({ tasks, repeats, arms: 2 }, { earlyStopping });
  const detects = (random) => {
    const runs = (side) => simulatedRuns(random, (1 + side * detectable) / 2, repeats);
    const pairs = times(tasks, () => ({ baseline: runs(-1), arm: runs(1) }));
    return earlyStopping ? stopOf(pairs) !== null : differs(pairs);
  };
  const power = rate(`power, ${task.name}`, detects);
  // The t approximation is a little hopeful about small yes/no designs.
  expect(power).toBeGreaterThan(0.75);
  expect(power).toBeLessThan(0.93);
});
