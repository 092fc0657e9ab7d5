import type { z } from 'zod';
import { buildReport, missingOf } from '../analysis/build-report.ts';
import { ledgerOf } from '../analysis/observation.ts';
import { type Gate, reportSchema } from '../analysis/report.ts';
import { studyFindingsSchema, studyOf } from '../studies/studies.ts';
import { analysisOf, observationsOf } from './analysis.ts';
import type { Cell } from './cell.ts';
import { followUpTokens } from './follow-up.ts';
import type { Reading } from './reading.ts';
import { isLastRound } from './rounds.ts';
import type { ExperimentRecord } from './status.ts';

export const experimentReportSchema = reportSchema
  .extend({ study: studyFindingsSchema.optional().describe("The analysis of the experiment's study, if it has one") })
  .meta({ id: 'ExperimentReport' });
export type ExperimentReport = z.infer<typeof experimentReportSchema>;

export function reportOf(record: ExperimentRecord, cells: readonly Cell[], reading?: Reading): ExperimentReport {
  const analysis = analysisOf(record, reading);
  const observations = observationsOf(record, cells, analysis.metric);
  const { design } = record;
  const { study, arms, chains } = design;
  const isLast = cells.map((cell) => isLastRound(design, cell));
  const report: ExperimentReport = {
    ...buildReport(
      observations.filter((_, index) => isLast[index]),
      analysis,
    ),
    // Every planned run stays in the account, whichever round it is of.
    ledger: ledgerOf(observations),
    missing: missingOf(observations),
  };
  if (!study) return report;

  const trials = observations.map((observation, index) => {
    const cell = cells[index] as Cell;
    const { repeat, round, standing, facts, followUps, followUpFacts } = cell;
    const run = followUps.at(-1);
    const isScored = standing === 'scored';
    const followUp = isScored && run ? { run, facts: followUpFacts, tokens: followUpTokens(cell) } : null;
    return { ...observation, repeat, round, facts: isScored ? facts : null, followUp };
  });
  const { findings, gate, warnings = [] } = studyOf(study).analyse(study, { trials, arms, chains, analysis, report });
  const unfinished: Gate = { passed: false, reason: 'the experiment has not finished, so there is no verdict' };
  return {
    ...report,
    warnings: [...report.warnings, ...warnings],
    gate: both(report.gate, gate && (report.final ? gate : unfinished)),
    study: findings,
  };
}

function both(first: Gate | null, second: Gate | undefined): Gate | null {
  if (!first || !second) return first ?? second ?? null;
  const passed = first.passed && second.passed;
  const reasons = [first, second].filter((gate) => gate.passed === passed).map(({ reason }) => reason);
  return { passed, reason: [...new Set(reasons)].join(', and ') };
}
