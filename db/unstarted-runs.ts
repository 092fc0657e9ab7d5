import { type RunSummary, unstartedRuns } from '../core/comparison/run-summary.ts';
import { isLastRound, readyRound } from '../core/experiments/rounds.ts';
import { groupBy } from '../core/group-by.ts';
import { cellsThatAre } from './cells.ts';
import type { Database } from './database.ts';
import { getBlueprint } from './experiments.ts';
import { findExperiment } from './run-filters.ts';

/** What an arm planned and has made no run for, on the tasks with these digests, or on all if there are none. */
export async function unstartedIn(
  db: Database,
  { experiment, arm }: { experiment: string; arm: string },
  digests: readonly string[],
): Promise<RunSummary[]> {
  const { id, record } = await findExperiment(db, experiment);
  if (!record) return [];
  const cells = (await cellsThatAre(db, id, ['pending', 'cancelled'])).filter(
    (cell) =>
      cell.arm === arm &&
      isLastRound(record.design, cell) &&
      cell.runs.length === 0 &&
      (digests.length === 0 || digests.includes(cell.task)),
  );
  const ofTasks = [...groupBy(cells, ({ task }) => task)].map(async ([task, ofTask]) => {
    const places = ofTask.map(({ repeat, round }) => ({ id, arm, repeat, ...(round > 0 && { round }) }));
    return unstartedRuns(
      await getBlueprint(db, id, { task, arm, round: readyRound(record.design, arm) }),
      places,
      record.status.endedAt !== null,
    );
  });
  return (await Promise.all(ofTasks)).flat();
}
