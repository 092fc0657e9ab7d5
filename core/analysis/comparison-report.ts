import { pairedT, percentileBootstrap, ratioOfMeans } from '../statistics/estimates.ts';
import { pValue } from '../statistics/evidence.ts';
import { meanDifference } from '../statistics/pairs.ts';
import { fisher, newcombe } from '../statistics/proportions.ts';
import { mean } from '../statistics/summaries.ts';
import { passesOf, pooledOf } from './arm-report.ts';
import { differenceCases } from './cases.ts';
import { type Decision, runTest, samplingOf } from './decide.ts';
import { type Cell, cellOf, type Findings, pairsOf, type Row } from './grid.ts';
import { neededFor } from './needed.ts';
import type { TestName } from './options.ts';
import type { Comparison } from './report.ts';
import { rulesOf } from './rules.ts';
import { comparisonSummary } from './words.ts';

export function comparisonReport(arm: number, decision: Decision, findings: Findings): Comparison {
  const { analysis, judged, stoppedEarly, final, yesNo } = findings;
  const { level, alternative } = rulesOf(analysis);
  const { decidedBy, pAdjusted, verdict, noWorse, bounds } = decision;
  const pairs = pairsOf(judged, arm);
  const isTested = final && pairs.length > 0;
  const pOf = (test: TestName) =>
    test === decidedBy || !isTested ? decision.p : pValue(runTest(test, pairs, analysis), alternative);
  const [own, baseline] = [pooledOf(judged, arm), pooledOf(judged, 0)];
  const isPooled = yesNo && own.total > 0 && baseline.total > 0;
  const shared = judged.filter((row) => [0, arm].every((index) => cellOf(row, index).values.length > 0));
  const cost = costRatioOf(shared, arm, level);
  const comparison = {
    baseline: analysis.arms[0] ?? '',
    arm: analysis.arms[arm] ?? '',
    tasks: pairs.length,
    difference: pairs.length > 0 ? meanDifference(pairs) : null,
    interval: bounds.every(Number.isFinite) ? bounds : null,
    cases: differenceCases(judged, arm, analysis.range, stoppedEarly),
    p: {
      acrossTasks: pOf('acrossTasks'),
      withinTasks: pOf('withinTasks'),
      fisher: final && isPooled ? fisher(own, baseline, alternative) : null,
      sequential: decidedBy === 'sequential' ? decision.p : null,
    },
    decidedBy,
    pAdjusted,
    verdict,
    noWorse,
    costRatio: cost?.ratio ?? null,
    costRatioInterval: cost?.bounds ?? null,
    pooled: isPooled
      ? {
          difference: own.count / own.total - baseline.count / baseline.total,
          interval: newcombe(own, baseline, level),
        }
      : null,
    pairedT: pairedT(pairs),
    bootstrapInterval: analysis.bootstrap && isTested ? percentileBootstrap(pairs, level, samplingOf(analysis)) : null,
    flipped: shared.flatMap((row) => flipOf(row, arm)),
    needed: isTested && verdict === 'inconclusive' ? neededFor(pairs, findings) : null,
  };
  return { ...comparison, summary: comparisonSummary(comparison, bounds, findings) };
}

function costRatioOf(shared: readonly Row[], arm: number, level: number): ReturnType<typeof ratioOfMeans> {
  const costs = ({ measured }: Cell) => measured.map(({ usd }) => usd ?? Number.NaN);
  const pairs = shared.map((row) => ({ baseline: costs(cellOf(row, 0)), arm: costs(cellOf(row, arm)) }));
  const isKnown = pairs.every((pair) => [...pair.arm, ...pair.baseline].every(Number.isFinite));
  return isKnown ? ratioOfMeans(pairs, level) : null;
}

function flipOf(row: Row, arm: number): Comparison['flipped'] {
  const [baseline, own] = [cellOf(row, 0), cellOf(row, arm)];
  const leaning = (cell: Cell) => {
    const { count, total } = passesOf(cell);
    return Math.sign(2 * count - total);
  };
  return leaning(baseline) * leaning(own) < 0
    ? [{ task: row.task, baseline: mean(baseline.values), arm: mean(own.values) }]
    : [];
}
