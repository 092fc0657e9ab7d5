import { observe, rangeOf } from '../analysis/metrics.ts';
import type { Observation } from '../analysis/observation.ts';
import type { Analysis } from '../analysis/options.ts';
import { quote } from '../parse.ts';
import { count } from '../render/figures.ts';
import type { Cell } from './cell.ts';
import { designWarnings } from './design.ts';
import { reasonFor } from './experiment.ts';
import { type Reading, readingSchema } from './reading.ts';
import { type ExperimentRecord, isCap } from './status.ts';
import { refuse } from './templates.ts';

const noRun = { usd: null, tokens: null, seconds: null, assisted: [] } as const;

/** One for each planned run, in the order of the cells. */
export function observationsOf(
  { design, status }: ExperimentRecord,
  cells: readonly Cell[],
  metric: string,
): Observation[] {
  const names = new Map(design.tasks.map(({ name, digest }) => [digest, name]));
  return cells.map((cell) => {
    const { task, arm, runs, retries, standing, result } = cell;
    const place = { task: names.get(task) ?? task, arm, run: runs.at(-1) ?? null, retries };
    const reason = reasonFor(cell, status.halt);
    if (result) return observe({ ...result, standing, reason }, metric, place);
    return { ...place, ...noRun, standing, reason, value: null, passed: null };
  });
}

/** The analysis that the experiment planned, with whatever a reader asks for instead. */
export function analysisOf(record: ExperimentRecord, asked: Reading = {}): Analysis {
  const { id, name, design, status } = record;
  const { arms, seed, earlyStopping, decideBy } = design;
  const planned = readingSchema.strip().parse(design);
  const { metric = 'score', ...options } = { ...inheritedBy(asked, planned), ...asked };
  const range = rangeOf(metric);
  if (earlyStopping && !range)
    refuse('metric', `early stopping needs one from 0 to 1; for ${metric}, use: proctor compare`);
  return {
    ...options,
    id,
    name,
    metric,
    range,
    arms: arms.map((arm) => arm.name),
    seed,
    decideBy,
    earlyStopping,
    looks: status.looks,
    complete: status.endedAt !== null && status.halt !== 'cancelled',
    warnings: [
      ...designWarnings(design),
      ...capWarnings(record),
      ...secondChances(record),
      ...afterthoughts(planned, asked),
    ],
  };
}

/** A margin in points is not one in dollars, and a gate on the score is none on the cost. */
function inheritedBy({ metric }: Reading, planned: Reading): Reading {
  const unitOf = (name = 'score'): string => (rangeOf(name) ? 'points' : name);
  const { margin: _margin, minEffect: _minEffect, failOn: _failOn, ...unitless } = planned;
  return metric === undefined || unitOf(metric) === unitOf(planned.metric) ? planned : unitless;
}

function secondChances({ status: { begunAgain = [] } }: ExperimentRecord): string[] {
  return begunAgain.map(
    ({ arm, runs }) =>
      `An operator threw away the work of ${count(runs, 'attempt')} in arm ${quote(arm)}, which gave it second chances.`,
  );
}

function capWarnings({ design, status: { halt, endedAt } }: ExperimentRecord): string[] {
  if (!endedAt || !isCap(halt)) return [];
  const cap = `budget.${halt} (${design.budget[halt]})`;
  return [`It stopped at ${cap}. Only the repeats of a task that every arm had ended are counted.`];
}

/** A test that is chosen after a look at the results no longer has the level that it states. */
function afterthoughts(planned: Reading, asked: Reading): string[] {
  const { metric = 'score', level = 0.95, alternative = 'two-sided', margin } = planned;
  const changed = Object.entries({ metric, level, alternative, margin }).flatMap(([key, value]) =>
    key in asked && asked[key as keyof Reading] !== value ? key : [],
  );
  return changed.length > 0 ? [`This is not the ${changed.join(' or the ')} that the experiment planned.`] : [];
}
