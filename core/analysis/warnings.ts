import { count } from '../render/figures.ts';
import { differenceOf } from '../statistics/pairs.ts';
import { canReachSignificance } from '../statistics/power.ts';
import { extent, sum } from '../statistics/summaries.ts';
import { passesOf } from './arm-report.ts';
import { isMissing } from './cases.ts';
import { leastDesignWords } from './design.ts';
import { cellOf, type Findings, pairsOf, type TaskPair } from './grid.ts';
import type { Comparison } from './report.ts';
import { rulesOf } from './rules.ts';
import { earlyStoppingNeedsRange } from './words.ts';

export function warningsOf(comparisons: readonly Comparison[], findings: Findings): string[] {
  const { analysis, rows, judged, stoppedEarly, final, k } = findings;
  const { metric, range, margin, failOn, earlyStopping } = analysis;
  const cells = rows.flatMap((row) => row.cells);
  const planned = cells.flatMap((cell) => cell.planned);
  const missing = planned.filter((run) => isMissing(run, stoppedEarly)).length;
  const inapplicable = planned.filter(({ standing, value }) => standing === 'scored' && value === null).length;
  const late = sum(rows.slice(judged.length).flatMap((row) => row.cells.map(({ values }) => values.length)));
  const isShort = cells.map(passesOf).some(({ total }) => total > 0 && total < (k ?? 0));
  const warnings = [
    ...(analysis.warnings ?? []),
    final &&
      missing > 0 &&
      `The means and tests leave out ${count(missing, 'run')} with no score, of ${planned.length} planned.`,
    inapplicable > 0 &&
      `The means and tests leave out ${count(inapplicable, 'scored run')} with no value of ${metric}.`,
    late > 0 && `The arms' figures count ${count(late, 'run')} of tasks after the early stop; the comparisons do not.`,
    final && isShort && `pass@${k} and pass^${k} leave out the tasks with fewer than ${k} scored runs.`,
    earlyStopping && !range && earlyStoppingNeedsRange,
    !range && (margin || failOn) && `The margin and the gate guard against a lower ${metric}, even if lower is better.`,
    ...(final ? comparisons.flatMap((comparison, index) => comparisonWarnings(comparison, index + 1, findings)) : []),
  ];
  return warnings.filter((warning) => typeof warning === 'string');
}

function comparisonWarnings(comparison: Comparison, index: number, { analysis, judged }: Findings): (string | false)[] {
  const { arm, baseline, verdict, cases, decidedBy: test, tasks, p } = comparison;
  const { alpha, sides, testFor } = rulesOf(analysis);
  const pairs = pairsOf(judged, index);
  if (tasks === 0) return [];
  const unshared =
    judged.filter((row) => [0, index].some((side) => cellOf(row, side).values.length > 0)).length - tasks;
  const [, repeats] = extent(pairs.flatMap((pair) => [pair.arm.length, pair.baseline.length]));
  const design = { test, tasks, repeats, tail: alpha / sides, width: 1 };
  const isFragile = cases && { higher: cases.worst <= 0, lower: cases.best >= 0, inconclusive: false }[verdict];
  const carriers = carriersOf(
    pairs,
    Object.values(p).some((value) => value !== null && value <= alpha),
  );
  return [
    unshared > 0 &&
      `${arm} against ${baseline} leaves out ${count(unshared, 'task')} that only one of them has a score for.`,
    !canReachSignificance(design) &&
      `${arm} against ${baseline} had too few ${test === 'withinTasks' ? 'runs' : 'tasks'} to reach significance, whatever they showed. ${leastDesignWords(design, testFor)}`,
    Boolean(isFragile) && `The runs with no score could undo the difference between ${arm} and ${baseline}.`,
    carriers.length > 0 &&
      `${carriers.length > 1 ? 'Two tasks carry' : 'One task carries'} the whole difference between ${arm} and ${baseline}: ${carriers.join(' and ')}.`,
  ];
}

/**
 * The one or two tasks without which at most a tenth of the difference is left. A difference that is mere noise can
 * always be removed so, and is passed over unless those tasks stand out from the rest.
 */
function carriersOf(pairs: readonly TaskPair[], isSignificant: boolean): string[] {
  const differences = pairs.map(differenceOf);
  const total = sum(differences);
  const ranked = pairs
    .map((pair) => ({ task: pair.task, share: differenceOf(pair) / total }))
    .sort((a, b) => b.share - a.share);
  const movement = sum(differences.map(Math.abs)) / Math.abs(total);
  const found = [ranked.slice(0, 1), ranked.slice(0, 2)].find((top) => {
    const share = sum(top.map((task) => task.share));
    return movement < 1e9 && top.length < pairs.length && share >= 0.9 && (isSignificant || share > movement / 2);
  });
  return found?.map(({ task }) => task) ?? [];
}
