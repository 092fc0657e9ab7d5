import { boundTowards } from './mean-interval.ts';
import { differenceOf, type Pair } from './pairs.ts';
import { type Bounds, mean, type Range } from './summaries.ts';

/**
 * With too few relabellings a permutation test rejects no difference at all, not even the opposite of what every run
 * showed. The metric's range still rules some out. Zero is always kept, since the test could not reject it.
 */
export function boundsFromRange(pairs: readonly Pair[], range: Range, tail: number, byRun: boolean): Bounds {
  const [only] = pairs;
  const width = range[1] - range[0];
  const [low, high] =
    only && pairs.length === 1 && byRun
      ? ofOneTask(only, range, tail)
      : [boundTowards(-width, pairs.map(differenceOf), tail), boundTowards(width, pairs.map(differenceOf), tail)];
  return [Math.min(0, low), Math.max(0, high)];
}

/** Joins the arms' own bounds as Newcombe's interval does. */
function ofOneTask(pair: Pair, [least, most]: Range, tail: number): Bounds {
  const reach = (values: readonly number[], edge: number) => boundTowards(edge, values, tail) - mean(values);
  return [
    differenceOf(pair) - Math.hypot(reach(pair.arm, least), reach(pair.baseline, most)),
    differenceOf(pair) + Math.hypot(reach(pair.arm, most), reach(pair.baseline, least)),
  ];
}
