import { eventsOfType, type NewEvent } from '../../core/events.ts';
import type { OpenRun } from '../open-run.ts';
import { ancestorsOf } from '../sandbox/paths.ts';
import { changedPaths, withProtected } from '../snapshots/restore.ts';
import type { Workspace } from '../snapshots/workspace.ts';

/**
 * Lays the work that a follow-up is about over its own starting state. Only the files that the work changed are taken. Its
 * commits and its spec's `files` stay behind, since they would tell who did it.
 */
export async function inheritWork(
  run: OpenRun,
  workspace: Workspace,
  first: string,
): Promise<NewEvent<'inherited'> | null> {
  const [following] = eventsOfType(run.events, 'following');
  if (!following) return null;
  const store = await run.snapshots();
  const [before, after] = [
    await store.readTree(following.snapshots.first),
    await store.readTree(following.snapshots.last),
  ];
  const changed = new Set(changedPaths(after, before).filter((path) => !/(^|\/)\.git(\/|$)/.test(path)));
  const isTaken = (path: string): boolean => [path, ...ancestorsOf(path)].some((each) => changed.has(each));
  await workspace.restore(withProtected(await store.readTree(first), after, isTaken));
  return { type: 'inherited', first, snapshot: await workspace.capture(first) };
}
