import { groupBy } from '../group-by.ts';
import type { RunSummary } from './run-summary.ts';

export const flaws = ['fork', 'follow-up', 'chained', 'steered', 'errored', 'partial', 'cancelled', 'pending'] as const;
export type Flaw = (typeof flaws)[number];

/** An agent's one go at a task, with the one grading of it that counts. `id` is the run that holds that grading. */
export interface Attempt extends RunSummary {
  /** The run in which the agent worked. */
  work: string;
  /** Equal for an experiment's attempts at one planned run, as a retry goes on from the work before it. */
  planned: string;
  /** What keeps it from being pooled. */
  flaw: Flaw | null;
}

export interface LastAttempt extends Attempt {
  retries: number;
}

/**
 * Makes the function that gives a run's attempt. `known` must have the runs' parents and regrades, oldest first.
 *
 * A run keeps its own grading unless that failed. Then the first whole regrade on the same task stands in, and never a
 * later one, or grading again would be a best-of-N.
 */
export function attemptsAmong(known: readonly RunSummary[]): (run: RunSummary) => Attempt {
  const byId = new Map(known.map((run) => [run.id, run]));
  const workOf = (run: RunSummary): RunSummary => {
    const parent = run.parent?.kind === 'regrade' ? byId.get(run.parent.id) : undefined;
    return parent ? workOf(parent) : run;
  };
  const regrades = groupBy(known.filter(isRegrade), (run) => workOf(run).id);
  return (run) => {
    const work = workOf(run);
    const others = run.regradeKey === null ? [] : (regrades.get(work.id) ?? []);
    const standIn = others.find(({ task, result }) => task.digest === run.task.digest && result.standing === 'scored');
    return graded(work, standIn ?? run);
  };
}

/** Of the attempts at one planned run, oldest first, the last is the one that counts. */
export function lastAttempts(attempts: readonly Attempt[]): LastAttempt[] {
  return [...groupBy(attempts, ({ planned }) => planned).values()].flatMap((tries) => {
    const last = tries.at(-1);
    return last ? { ...last, retries: tries.slice(0, -1).filter(({ isUnstarted }) => !isUnstarted).length } : [];
  });
}

export function isRegrade({ parent }: RunSummary): boolean {
  return parent?.kind === 'regrade';
}

/** A regrade knows only its checks. The cost, the help and the set-up are those of the run that did the work. */
function graded(work: RunSummary, grading: RunSummary): Attempt {
  const { id, task, conditions } = grading;
  const { checks, standing, reason } = grading.result;
  const isSameTask = task.digest === work.task.digest;
  const result = {
    ...work.result,
    checks,
    ...(work.isWorkWhole && { standing, reason }),
    ...(!isSameTask && { unassisted: null }),
  };
  const { experiment: cell } = work;
  const planned = cell ? JSON.stringify([cell.id, cell.arm, cell.repeat, cell.round, work.task.digest]) : work.id;
  const attempt = { ...work, id, task, result, work: work.id, planned };
  return { ...attempt, conditions: isSameTask ? work.conditions : conditions, flaw: flawOf(attempt) };
}

function flawOf({ parent, isChained, result: { standing, assisted } }: RunSummary): Flaw | null {
  if (standing !== 'scored' && standing !== 'partial') return standing;
  if (parent && parent.kind !== 'regrade') return parent.kind;
  if (isChained) return 'chained';
  if (assisted.includes('operator')) return 'steered';
  return standing === 'partial' ? standing : null;
}
