import { type Graded, gradingSandbox } from '../../core/gradings.ts';
import { sessionIds } from '../../core/harness/assignment.ts';
import { verifierOf } from '../../core/tasks/task-steps.ts';
import type { OpenRun } from '../open-run.ts';
import type { Purpose } from '../open-sandbox.ts';
import type { Tree } from '../snapshots/tree.ts';
import { defend } from './defences.ts';

/** The sandbox that checks run in, which follows from the verifier's mode. */
export function gradingPurpose(run: OpenRun, graded: Graded): Purpose {
  const { mode, environment, env, user, network } = verifierOf(run.task, graded.step);
  const snapshot = graded.snapshot ?? run.status.snapshots?.last ?? null;
  const common = { session: null, access: { user, network }, env };
  if (mode === 'shared') return { ...common, sandbox: sessionIds.main, snapshot, folders: {} };

  const own = { ...common, sandbox: gradingSandbox(run.task, graded) };
  if (mode === 'separate') return { ...own, environment, snapshot: null, folders: {} };
  const folders = { '/tests': null, '/logs/verifier': null };
  return { ...own, snapshot, folders, tree: () => defendedTree(run, graded.snapshot) };
}

export async function defendedTree(run: OpenRun, snapshot: string | undefined): Promise<Tree> {
  const { tree, flags } = await defend(run, snapshot);
  if (flags.length > 0 && !snapshot) await run.log.append([{ type: 'flagged', flags }], { key: 'flags' });
  return tree;
}
