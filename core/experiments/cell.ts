import { type Result, resultOf } from '../analysis/metrics.ts';
import type { Standing } from '../analysis/observation.ts';
import type { Run } from '../run.ts';
import type { Slot } from './grid.ts';
import type { ExperimentStatus } from './status.ts';

/** A planned run, and what has become of it. */
export interface Cell extends Slot {
  /** Its attempts, oldest first. */
  runs: string[];
  /** The attempt that is under way, at the run or at its follow-up. */
  open: string | null;
  standing: Standing;
  /** Of the last attempt that ended. */
  result: Result | null;
  /** What the experiment's study keeps of the run, once it is scored. */
  facts: unknown;
  /** The attempts at the study's follow-up, oldest first, and what it keeps of the last. */
  followUps: string[];
  followUpFacts: unknown;
  /** Attempts that infrastructure ended, and that were made again. */
  retries: number;
  retriesLeft: number;
  /** Whether the next attempt is to keep nothing of the last. */
  afresh: boolean;
  /** What it took, once it is scored, which forecasts and caps are reckoned from. */
  usd: number | null;
  tokens: number | null;
  wallSeconds: number | null;
}

/** A cell whose attempt has ended. */
export function settle(cell: Cell, run: Run, { halt, clock }: ExperimentStatus): Cell {
  const result = resultOf(run);
  const ended = { ...cell, open: null, result, standing: result.standing };
  // The experiment stopped it, and will go on from there if it is taken up again.
  if (run.state === 'cancelled') return halt ? { ...ended, standing: 'pending' } : ended;
  if (failedByInfrastructure(result)) {
    const mayRetry = cell.retriesLeft > 0 && run.error?.source !== 'task';
    const again = { standing: 'pending', retries: cell.retries + 1, retriesLeft: cell.retriesLeft - 1 } as const;
    return mayRetry ? { ...ended, ...again } : ended;
  }

  const { startedAt, endedAt, createdAt, spent, usage } = run;
  const isTimedWhole = startedAt && endedAt && run.retryOf === null && clock.since && clock.since <= createdAt;
  const wallSeconds = isTimedWhole ? (Date.parse(endedAt) - Date.parse(startedAt)) / 1000 : null;
  return { ...ended, usd: usage.usd ?? spent.usd, tokens: result.tokens ?? spent.tokens, wallSeconds };
}

/** An agent's own failure is a score, and is never tried again. Nor is a run that an operator steered to its end. */
export function failedByInfrastructure({ standing, assisted }: Result): boolean {
  return standing === 'errored' || (standing === 'partial' && !assisted.includes('operator'));
}

/** Whether an operator's retry drops work that the operator could have seen go badly, and so picks among tries. */
export function isSecondChance(
  { result }: Pick<Cell, 'result'>,
  { afresh, stateful }: { afresh: boolean; stateful: boolean },
): boolean {
  if (!result || result.turns === 0) return false;
  return afresh || (result.standing === 'cancelled' && (stateful || result.assisted.includes('operator')));
}
