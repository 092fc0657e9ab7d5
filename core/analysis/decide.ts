import { bettingTest } from '../statistics/betting.ts';
import { type Evidence, pValue } from '../statistics/evidence.ts';
import { type Corrected, holm, lookPenalty } from '../statistics/multiplicity.ts';
import { differenceOf, meanDifference, type Pair, spreadOf, valuesOf } from '../statistics/pairs.ts';
import { type Sampling, signFlipTest, stratifiedTest } from '../statistics/permutation.ts';
import { boundsFromRange } from '../statistics/small-designs.ts';
import { type Bounds, clamp, extent } from '../statistics/summaries.ts';
import { widenAcrossTasks, widenWithinTasks } from '../statistics/ties.ts';
import type { Analysis } from './options.ts';
import type { Comparison } from './report.ts';
import { rulesOf } from './rules.ts';

export interface Decision extends Pick<Comparison, 'decidedBy' | 'pAdjusted' | 'verdict' | 'noWorse'> {
  p: number | null;
  /** Infinite on a side that neither the test nor the metric's range limits. */
  bounds: Bounds;
}

/** Enough draws that the smallest error rate in use rests on fifty of them. */
export function samplingOf(analysis: Analysis): Sampling {
  const smallest = rulesOf(analysis).alpha / Math.max(1, analysis.arms.length - 1);
  return { seed: analysis.seed ?? 0, draws: clamp(Math.ceil(50 / smallest), [10_000, 200_000]) };
}

export function runTest(test: Decision['decidedBy'], pairs: readonly Pair[], analysis: Analysis): Evidence {
  const [least, most] = analysis.range ?? [0, 0];
  if (test === 'sequential') return bettingTest(pairs.map(differenceOf), most - least);
  return (test === 'acrossTasks' ? signFlipTest : stratifiedTest)(pairs, samplingOf(analysis));
}

export function undecided(tasks: number, analysis: Analysis): Decision {
  return {
    decidedBy: rulesOf(analysis).testFor(tasks),
    p: null,
    pAdjusted: null,
    bounds: [-Infinity, Infinity],
    verdict: 'inconclusive',
    noWorse: analysis.margin === undefined ? null : 'unknown',
  };
}

/** A decision for each arm but the baseline. They are made together because each is corrected for the others. */
export function decide(pairsByArm: readonly (readonly Pair[])[], analysis: Analysis): Decision[] {
  const { testFor, alternative, alpha, looks } = rulesOf(analysis);
  const tested = pairsByArm.map((pairs) => {
    const evidence = pairs.length > 0 ? runTest(testFor(pairs.length), pairs, analysis) : null;
    return { pairs, evidence, p: evidence ? pValue(evidence, alternative) : 1 };
  });
  const corrections = holm(
    tested.map(({ p }) => p),
    alpha,
  );
  return tested.map(({ pairs, evidence, p }, index) => {
    const corrected = corrections[index];
    if (!evidence || !corrected) return undecided(0, analysis);
    const bounds = boundsOf(evidence, pairs, corrected, analysis);
    const direction = evidence.higher < evidence.lower ? 'higher' : 'lower';
    return {
      decidedBy: testFor(pairs.length),
      p,
      pAdjusted: Math.min(1, corrected.p * lookPenalty(looks)),
      bounds,
      verdict: corrected.rejected ? direction : 'inconclusive',
      noWorse: noWorseOf(bounds, analysis.margin),
    };
  });
}

function boundsOf(evidence: Evidence, pairs: readonly Pair[], { alpha }: Corrected, analysis: Analysis): Bounds {
  const { testFor, alternative, sides } = rulesOf(analysis);
  const { range } = analysis;
  if (!range && spreadOf(pairs) === 0) return [-Infinity, Infinity];
  const tail = alpha / sides;
  const test = testFor(pairs.length);
  const widen = { acrossTasks: widenAcrossTasks, withinTasks: widenWithinTasks, sequential: null }[test];
  const inverted = evidence.bounds(tail);
  const limited =
    range && !inverted.some(Number.isFinite) ? boundsFromRange(pairs, range, tail, test === 'withinTasks') : inverted;
  const [low, high] = widen?.(limited, pairs, range ?? extent(pairs.flatMap(valuesOf)), tail) ?? inverted;
  const width = range ? range[1] - range[0] : Infinity;
  const estimate = meanDifference(pairs);
  return [
    alternative === 'lower' ? -width : clamp(low, [-width, estimate]),
    alternative === 'higher' ? width : clamp(high, [estimate, width]),
  ];
}

function noWorseOf([low, high]: Bounds, margin: number | undefined): Decision['noWorse'] {
  if (margin === undefined) return null;
  if (low > -margin) return 'yes';
  return high < -margin ? 'no' : 'unknown';
}
