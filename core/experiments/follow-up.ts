import { resultOf } from '../analysis/metrics.ts';
import { type RunRecord, runOf } from '../run.ts';
import { type StudyOptions, studyOf } from '../studies/studies.ts';
import { type Cell, failedByInfrastructure } from './cell.ts';
import type { ExperimentStatus } from './status.ts';

/*
 * A cell whose run is scored stays pending while its study's follow-up is owed. So the window, the caps, a pause and a
 * cancellation treat that run as they do any other.
 */

/** What a follow-up's blueprint is stored under. No arm can have this name. */
export const followUpArm = '';

export function isAtFollowUp({ result }: Pick<Cell, 'result'>): boolean {
  return result?.standing === 'scored';
}

export function hasFailedFollowUp({ standing, followUps, followUpFacts }: Cell): boolean {
  return standing === 'scored' && followUps.length > 0 && followUpFacts === null;
}

/** What a settled follow-up spent, even if it failed. Null if the first run's share of the cell's tokens is not known. */
export function followUpTokens({ result, tokens }: Pick<Cell, 'result' | 'tokens'>): number | null {
  const own = result?.tokens ?? null;
  return own === null || tokens === null ? null : tokens - own;
}

/** A cell that has just been scored, with what its study keeps of the run. */
export function observed(cell: Cell, options: StudyOptions, run: RunRecord, retries: number): Cell {
  const study = studyOf(options);
  const facts = study.observe(run);
  return {
    ...cell,
    facts,
    ...(study.followUp?.isWanted(facts, options) && { standing: 'pending', retriesLeft: retries }),
  };
}

/** A cell whose follow-up has ended. However that went, the first run keeps its score. */
export function settleFollowUp(cell: Cell, options: StudyOptions, record: RunRecord, { halt }: ExperimentStatus): Cell {
  const run = runOf(record.definition, record.status);
  const result = resultOf(run);
  const ended = { ...cell, open: null };
  if (run.state === 'cancelled' && halt) return ended;
  if (failedByInfrastructure(result) && cell.retriesLeft > 0 && run.error?.source !== 'task')
    return { ...ended, retries: cell.retries + 1, retriesLeft: cell.retriesLeft - 1 };
  return {
    ...ended,
    standing: 'scored',
    followUpFacts: result.standing === 'scored' ? studyOf(options).followUp?.observe(record) : null,
    // From the first run's own, since a follow-up that an operator retries is settled again, with what it had spent before.
    usd: (cell.result?.usd ?? cell.usd ?? 0) + run.spent.usd,
    tokens: (cell.result?.tokens ?? cell.tokens ?? 0) + run.spent.tokens,
    wallSeconds: cell.wallSeconds && cell.wallSeconds + run.usage.workingSeconds,
  };
}
