import { type Attempt, isRegrade } from '../comparison/attempts.ts';
import { flawDescriptions } from '../comparison/review-runs.ts';
import type { RunSummary } from '../comparison/run-summary.ts';
import { groupBy } from '../group-by.ts';
import { clip } from '../text.ts';
import { type Exclusion, exclusionReasons } from './shapes.ts';

const runsListed = 100;
const detailCharacters = 300;

const descriptions: Record<Exclusion['reason'], string> = {
  ...flawDescriptions,
  retried: 'an attempt that its experiment made again',
  regrade: 'a regrade, whose work is accounted for under another run',
  regraded: 'its grading failed, and a regrade counts in its place',
  validation: 'made by validate, to test the task',
};

/** Accounts for each of `runs` that is not the grading of a valid attempt. */
export function exclusionsOf(runs: readonly RunSummary[], attempts: readonly Attempt[]): Exclusion[] {
  const counted = new Map(attempts.map((attempt) => [attempt.id, attempt]));
  const works = new Set(attempts.map(({ work }) => work));
  const replaced = (run: RunSummary): Exclusion['reason'] =>
    works.has(run.id) ? 'regraded' : run.isValidation ? 'validation' : 'retried';
  const excluded = runs.flatMap((run) => {
    const attempt = counted.get(run.id);
    if (attempt?.flaw === null) return [];
    const { id, task, setup, result } = attempt ?? run;
    const reason: Exclusion['reason'] = attempt?.flaw ?? (isRegrade(run) ? 'regrade' : replaced(run));
    return { reason, id, task: task.name, setup, detail: result.reason };
  });
  const byReason = groupBy(excluded, ({ reason }) => reason);
  return exclusionReasons.flatMap((reason) => {
    const all = byReason.get(reason);
    if (!all) return [];
    const newest = all.slice(-runsListed).reverse();
    const listed = newest.map(({ reason: _, detail, ...run }) => ({
      ...run,
      detail: detail && clip(detail, detailCharacters),
    }));
    return { reason, description: descriptions[reason], count: all.length, runs: listed };
  });
}
