import { tidy } from '../score.ts';
import { armReport, chooseK, meanOf } from './arm-report.ts';
import { comparisonReport } from './comparison-report.ts';
import { decide, undecided } from './decide.ts';
import { tasksToAnswer } from './early-stop.ts';
import { gateOf } from './gate.ts';
import { cellOf, type Findings, gridOf, isYesNo, pairsOf } from './grid.ts';
import { ledgerOf, type Observation } from './observation.ts';
import type { Analysis } from './options.ts';
import type { Report } from './report.ts';
import { rulesOf } from './rules.ts';
import { warningsOf } from './warnings.ts';
import { reportSummary } from './words.ts';

export function buildReport(observations: readonly Observation[], analysis: Analysis): Report {
  const { id, name, metric, range, margin = null, failOn } = analysis;
  const { level, alternative, looks } = rulesOf(analysis);
  const ledger = ledgerOf(observations);
  const findings = findingsOf(observations, analysis);
  const { rows, judged, final } = findings;
  const pairsByArm = analysis.arms.slice(1).map((_, index) => pairsOf(judged, index + 1));
  const decisions = final ? decide(pairsByArm, analysis) : pairsByArm.map(({ length }) => undecided(length, analysis));
  const comparisons = decisions.map((decision, index) => comparisonReport(index + 1, decision, findings));
  const arms = analysis.arms.map((arm, index) => armReport(arm, index, findings));
  return tidied({
    id,
    name,
    summary: reportSummary({ ledger, arms, comparisons }, findings),
    metric,
    range: range && [...range],
    level,
    alternative,
    margin,
    final,
    looks,
    ledger,
    arms,
    comparisons,
    tasks: rows.map((row) => ({
      task: row.task,
      arms: analysis.arms.map((arm, index) => {
        const { values } = cellOf(row, index);
        return { name: arm, n: values.length, mean: meanOf(values) };
      }),
    })),
    missing: missingOf(observations),
    warnings: warningsOf(comparisons, findings),
    gate: failOn ? gateOf({ final, comparisons }, failOn) : null,
  });
}

export function missingOf(observations: readonly Observation[]): Report['missing'] {
  return observations
    .filter(({ standing, run }) =>
      standing === 'cancelled' ? run !== null : standing === 'partial' || standing === 'errored',
    )
    .map(({ task, arm, standing, run, reason }) => ({ task, arm, standing, run, reason }));
}

function findingsOf(observations: readonly Observation[], analysis: Analysis): Findings {
  const rows = gridOf(observations, analysis);
  const stop = tasksToAnswer(rows, analysis);
  const judged = stop === null ? rows : rows.slice(0, stop);
  const stoppedEarly = stop !== null;
  const final = stoppedEarly || (analysis.complete ?? observations.every(({ standing }) => standing !== 'pending'));
  return {
    analysis,
    rows,
    judged,
    stoppedEarly,
    final,
    yesNo: isYesNo(rows, analysis),
    k: chooseK(rows, judged, analysis),
  };
}

/** So that 0.3 does not read 0.30000000000000004. */
export function tidied<Figures extends object>(figures: Figures): Figures {
  const visit = (part: object) => {
    for (const [key, value] of Object.entries(part)) {
      if (typeof value === 'number') Reflect.set(part, key, Number.isInteger(value) ? value + 0 : tidy(value));
      else if (typeof value === 'object' && value !== null) visit(value);
    }
  };
  visit(figures);
  return figures;
}
