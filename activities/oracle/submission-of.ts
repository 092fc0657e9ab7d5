import { plannedSnapshot } from '../../core/gradings.ts';
import type { OpenRun } from '../open-run.ts';
import { defendedTree } from './grading-purpose.ts';
import { Past } from './past.ts';
import { Submission } from './submission.ts';

/** A snapshot, by default the run's last, as its checks see it. */
export async function submissionOf(run: OpenRun, snapshot: string | undefined): Promise<Submission> {
  const { snapshots } = run.status;
  if (!snapshots) throw new Error('there is no snapshot to grade');
  const store = await run.snapshots();
  const past = new Past(store, { first: snapshots.first, graded: snapshot ?? snapshots.last }, plannedSnapshot(run));
  return new Submission(store, () => defendedTree(run, snapshot), run.task.ignore, past);
}
