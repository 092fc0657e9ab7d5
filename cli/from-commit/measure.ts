import type { CommitTask } from '../../core/from-commit/commit-task.ts';
import type { TestLists } from '../../core/from-commit/test-lists.ts';
import { failsItsOwnTask, judgeTrials, type Trial } from '../../core/from-commit/trials.ts';
import type { Follower } from '../follow.ts';
import { Draft } from './draft.ts';

/** The lists of a task, which its solution has been seen to meet. */
export async function measure(
  service: Follower,
  task: CommitTask,
  { repeats, model }: { repeats: number; model?: string },
): Promise<TestLists> {
  const draft = await Draft.store(service, task);
  // A model that cannot be used must be refused now, and not after minutes of runs.
  if (model) await service.client.submit({ task: draft.digest, model }, { dryRun: true });

  const after: [Trial, ...Trial[]] = [await draft.run('solution')];
  const before = [await draft.run('nothing')];
  const judge = (): TestLists => judgeTrials({ before, after }, task.split.dependencies);
  // Each round is judged, so that a commit which makes no task costs only the first.
  let lists = judge();
  while (before.length < repeats) {
    after.push(await draft.run('solution'));
    before.push(await draft.run('nothing'));
    lists = judge();
  }

  for (let isLast = false; ; isLast = true) {
    const proof = await (await Draft.store(service, { ...task, lists })).run('solution');
    if (proof.check.status === 'PASS') return lists;
    // A flaky test may show itself only now, and is no reason to lose the commit.
    after.push(proof);
    const fewer = judge();
    if (isLast || fewer.flaky.length === lists.flaky.length) throw failsItsOwnTask(proof);
    lists = fewer;
  }
}
