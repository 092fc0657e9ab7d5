import { decide } from '../analysis/decide.ts';
import { gridOf, pairsOf } from '../analysis/grid.ts';
import type { Observation } from '../analysis/observation.ts';
import type { Analysis } from '../analysis/options.ts';
import type { Design } from '../experiments/design.ts';
import { quote } from '../parse.ts';
import { count, pValue, scaleOf } from '../render/figures.ts';
import { tidy } from '../score.ts';
import { meanDifference, type Pair } from '../statistics/pairs.ts';
import { mean } from '../statistics/summaries.ts';
import type { Trend } from './night.ts';

export interface Measured {
  design: Pick<Design, 'tasks'> & { arms: readonly { name: string }[] };
  observations: readonly Observation[];
}

/** The question is whether these very tasks go worse. Across tasks, three of thirty could fail outright unnoticed. */
export const nightlyTest = 'withinTasks';

type Choices = Pick<Analysis, 'metric' | 'range' | 'level' | 'decideBy' | 'seed'>;

/**
 * Compares each arm with itself as it was before, with Holm's correction over the arms. A task whose contents changed
 * is left out, since a harder test is no regression.
 */
export function trendsOf(before: Measured, tonight: Measured, choices: Choices): Trend[] {
  const { metric, range, level, seed, decideBy = nightlyTest } = choices;
  const arms = tonight.design.arms
    .map(({ name }) => name)
    .filter((arm) => before.design.arms.some(({ name }) => name === arm));
  const digests = new Set(before.design.tasks.map(({ digest }) => digest));
  const unchanged = new Set(tonight.design.tasks.filter(({ digest }) => digests.has(digest)).map(({ name }) => name));

  const analysis: Analysis = { id: null, name: '', metric, range, level, seed, decideBy, arms: ['before', ...arms] };
  const pairsByArm = arms.map((arm) => {
    const sides = Object.entries({ before, tonight }).flatMap(([side, { observations }]) =>
      observations.filter((run) => run.arm === arm && unchanged.has(run.task)).map((run) => ({ ...run, arm: side })),
    );
    return pairsOf(gridOf(sides, { ...analysis, arms: ['before', 'tonight'] }), 1);
  });

  // The metrics without a range are dollars, tokens, seconds and turns, of which more is worse.
  const worse = range ? 'lower' : 'higher';
  return decide(pairsByArm, analysis).map(({ verdict, pAdjusted, bounds }, index) => {
    const pairs = pairsByArm[index] ?? [];
    const trend: Omit<Trend, 'summary'> = {
      arm: arms[index] ?? '',
      before: meanOver(pairs, 'baseline'),
      tonight: meanOver(pairs, 'arm'),
      tasks: pairs.length,
      difference: pairs.length > 0 ? tidy(meanDifference(pairs)) : null,
      interval: bounds.every(Number.isFinite) ? [tidy(bounds[0]), tidy(bounds[1])] : null,
      pAdjusted: pAdjusted === null ? null : tidy(pAdjusted),
      verdict: verdict === 'inconclusive' ? verdict : verdict === worse ? 'regressed' : 'improved',
    };
    return { ...trend, summary: trendSummary(trend, choices) };
  });
}

function meanOver(pairs: readonly Pair[], side: keyof Pair): number | null {
  return pairs.length > 0 ? tidy(mean(pairs.map((pair) => mean(pair[side])))) : null;
}

function trendSummary(
  { arm, before, tonight, tasks, pAdjusted, verdict }: Omit<Trend, 'summary'>,
  choices: Choices,
): string {
  if (tasks === 0) return `Arm ${quote(arm)} cannot be compared: no unchanged task is scored both times.`;
  const { value } = scaleOf({ range: choices.range && [...choices.range] });
  const finding = verdict === 'inconclusive' ? 'shows no clear change' : verdict;
  const figures = `${choices.metric} went from ${value(before)} to ${value(tonight)} on ${count(tasks, 'task')}`;
  return `Arm ${quote(arm)} ${finding}: ${figures} (p ${pValue(pAdjusted)?.replace('<', 'below ')}).`;
}
