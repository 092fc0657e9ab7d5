import { differenceOf, type Pair } from '../statistics/pairs.ts';
import { hasPower, leastEnough, type Noise } from '../statistics/power.ts';
import { mean, sum, variance } from '../statistics/summaries.ts';
import type { Findings } from './grid.ts';
import type { Comparison } from './report.ts';
import { rulesOf } from './rules.ts';

const mostTasks = 1_000_000;
const mostRepeats = 10_000;

/** What would give 80% power, if further runs vary as these did. */
export function neededFor(pairs: readonly Pair[], { analysis, yesNo }: Findings): Comparison['needed'] {
  const { range, id, arms } = analysis;
  const width = range ? range[1] - range[0] : Math.abs(mean(pairs.map(({ baseline }) => mean(baseline))));
  const minEffect = analysis.minEffect ?? 0.1 * (width || 1);
  const repeats = 1 / mean(pairs.flatMap(({ arm, baseline }) => [1 / arm.length, 1 / baseline.length]));
  const noise = noiseOf(pairs, repeats, yesNo, range ? minEffect * Math.max(0, width - minEffect) : 0);
  if (!range && noise.betweenRuns + noise.betweenTasks === 0) return { minEffect, moreTasks: null, moreRepeats: null };
  const isEnough = (moreTasks: number, moreRepeats: number) => {
    const isExtended = id !== null && moreTasks + moreRepeats > 0;
    const { alpha, sides, testFor } = rulesOf({ ...analysis, looks: (analysis.looks ?? 1) + Number(isExtended) });
    const tasks = pairs.length + moreTasks;
    const tail = alpha / sides / (arms.length - 1);
    return hasPower({ test: testFor(tasks), tasks, repeats: repeats + moreRepeats, tail, width }, noise, minEffect);
  };
  if (isEnough(0, 0)) return { minEffect, moreTasks: 0, moreRepeats: 0 };
  return {
    minEffect,
    // One task says nothing of how the effect varies from task to task.
    moreTasks: pairs.length === 1 ? null : leastEnough((more) => isEnough(more, 0), mostTasks),
    moreRepeats: leastEnough((more) => isEnough(0, more), mostRepeats),
  };
}

/**
 * Without repeats, all variation is put down to the runs. `leastVariance` is what the effect itself would bring if it
 * came as whole passes; it stands in where the runs so far are too alike to show any.
 */
function noiseOf(pairs: readonly Pair[], repeats: number, yesNo: boolean, leastVariance: number): Noise {
  const cells = pairs.flatMap(({ arm, baseline }) => [arm, baseline]);
  const freedom = sum(cells.map((values) => values.length - 1));
  const total = variance(pairs.map(differenceOf));
  const seen = freedom > 0 ? (2 * sum(cells.map((values) => (values.length - 1) * variance(values)))) / freedom : total;
  const betweenRuns = yesNo ? withCoinTosses(seen, freedom || pairs.length - 1) : seen;
  return {
    betweenTasks: Math.max(0, total - seen / repeats),
    betweenRuns: yesNo || seen + total === 0 ? Math.max(betweenRuns, leastVariance) : betweenRuns,
    step: Number(yesNo),
  };
}

/** A few yes/no runs often agree by luck, so their variance is pooled with that of two tosses of a coin in each arm. */
function withCoinTosses(variance: number, freedom: number): number {
  return (freedom * variance + 2 * 0.5) / (freedom + 2);
}
