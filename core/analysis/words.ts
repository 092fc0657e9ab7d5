import { count, level, ratio, type Scale, scaleOf, span } from '../render/figures.ts';
import type { Bounds, Range } from '../statistics/summaries.ts';
import type { Findings } from './grid.ts';
import type { Ledger } from './observation.ts';
import type { ArmReport, Comparison } from './report.ts';
import { rulesOf } from './rules.ts';

type Facts = Omit<Comparison, 'summary'>;

export const oneArmWarning = 'There is one arm, so nothing will be compared.';
export const earlyStoppingNeedsRange = 'Early stopping is off, because it needs a metric with a known range.';

export function scaleWords(range: Range | null): Scale {
  return scaleOf({ range: range && [...range] });
}

/** Says higher and lower, never better and worse: only the reader knows which way the metric is good. */
export function comparisonSummary(comparison: Facts, bounds: Bounds, findings: Findings): string {
  const { arm, baseline, difference } = comparison;
  const { metric, range } = findings.analysis;
  if (!findings.final) {
    const soFar = difference === null ? '' : ` The difference so far is ${scaleWords(range).difference(difference)}.`;
    return `No verdict on ${arm} against ${baseline}, because the experiment has not finished.${soFar}`;
  }
  if (difference === null)
    return `${arm} cannot be compared with ${baseline}: no task has a value of ${metric} in both.`;
  const sentences = [
    verdictWords(comparison, bounds, findings),
    marginWords(comparison, findings),
    scopeWords(comparison, findings),
    neededWords(comparison, findings),
  ];
  return sentences.filter(Boolean).join(' ');
}

function verdictWords(
  { arm, baseline, verdict, difference }: Facts,
  [low, high]: Bounds,
  { analysis }: Findings,
): string {
  const { alternative, level: confidence } = rulesOf(analysis);
  const scale = scaleWords(analysis.range);
  const ends = [
    alternative !== 'lower' && Number.isFinite(low) && scale.bareDifference(low),
    alternative !== 'higher' && Number.isFinite(high) && scale.bareDifference(high),
  ].filter(Boolean);
  const limit = { 'two-sided': 'between', higher: 'at least', lower: 'at most' }[alternative];
  const likely = ends.length > 0 ? ` (${limit} ${ends.join(' and ')}, with ${level(confidence)} confidence)` : '';
  const measured = `${scale.difference(difference)}${likely}`;
  if (verdict !== 'inconclusive') return `${arm} is ${verdict} than ${baseline} on ${analysis.metric}: ${measured}.`;
  const claim = alternative === 'two-sided' ? 'differs from' : `is ${alternative} than`;
  return `There is not enough evidence that ${arm} ${claim} ${baseline} on ${analysis.metric}: ${measured}.`;
}

function marginWords({ noWorse, costRatio, costRatioInterval }: Facts, { analysis }: Findings): string | null {
  if (noWorse === null) return null;
  const margin = `the margin of ${scaleWords(analysis.range).size(analysis.margin)}`;
  const finding = {
    yes: analysis.range ? `It is no worse, within ${margin}.` : `It is not lower by more than ${margin}.`,
    no: `It is lower by more than ${margin}.`,
    unknown: `It could still be lower by more than ${margin}.`,
  }[noWorse];
  const likely = costRatioInterval ? ` (${span(costRatioInterval, ratio)})` : '';
  return costRatio === null ? finding : `${finding} It costs ${ratio(costRatio)} as much${likely}.`;
}

function scopeWords({ decidedBy, tasks }: Facts, { stoppedEarly, judged, rows }: Findings): string | null {
  if (decidedBy === 'withinTasks') return `This holds for ${tasks === 1 ? 'this task' : 'these tasks'} only.`;
  return stoppedEarly && judged.length < rows.length
    ? `The answer came after ${judged.length} of ${count(rows.length, 'task')}.`
    : null;
}

function neededWords({ needed, noWorse }: Facts, { analysis }: Findings): string | null {
  if (!needed || noWorse === 'yes' || noWorse === 'no') return null;
  const { minEffect, moreTasks, moreRepeats } = needed;
  const aim = `a difference of ${scaleWords(analysis.range).size(minEffect)}`;
  if (moreTasks === 0) return `There were enough runs that ${aim} would probably have shown.`;
  const ways = [
    moreTasks && count(moreTasks, 'more task'),
    moreRepeats && `${count(moreRepeats, 'more repeat')} of each task`,
  ];
  return ways.some(Boolean) ? `To detect ${aim} would take about ${ways.filter(Boolean).join(', or ')}.` : null;
}

export function reportSummary(
  { ledger, arms, comparisons }: { ledger: Ledger; arms: readonly ArmReport[]; comparisons: readonly Comparison[] },
  { analysis, final }: Findings,
): string {
  const { metric, range } = analysis;
  const [first] = arms;
  if (!final) {
    const state =
      ledger.pending > 0 ? 'yet: the experiment has not finished' : 'was reached: the experiment was cut short';
    return `No verdict ${state}, with ${ledger.scored} of ${count(ledger.planned, 'run')} scored.`;
  }
  if (!first || arms.every(({ n }) => n === 0))
    return `No run has a value of ${metric}, so there is nothing to compare.`;
  if (comparisons.length === 0)
    return `${first.name} averages ${scaleWords(range).value(first.mean)} on ${metric} over ${count(first.tasks, 'task')}. There is no other arm to compare it with.`;
  if (comparisons.length === 1) return comparisons.map(({ summary }) => summary).join();
  const outcomes = comparisons.map(({ arm, verdict, noWorse }) => {
    const open = noWorse === 'yes' ? 'is within the margin' : 'is inconclusive';
    return `${arm} ${verdict === 'inconclusive' ? open : `is ${verdict}`}`;
  });
  const scope = comparisons.some(({ decidedBy }) => decidedBy === 'withinTasks')
    ? ' This holds for these tasks only.'
    : '';
  return `Against ${first.name} on ${metric}: ${outcomes.join('; ')}.${scope}`;
}
