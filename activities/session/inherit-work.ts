import { eventsOfType, type NewEvent } from '../../core/events.ts';
import { limits } from '../../core/limits.ts';
import { paragraphs } from '../../core/text.ts';
import type { OpenRun } from '../open-run.ts';
import { toBytes } from '../sandbox/byte-strings.ts';
import { ancestorsOf } from '../sandbox/paths.ts';
import { changedPaths, withProtected } from '../snapshots/restore.ts';
import { pathMatcher, type Workspace } from '../snapshots/workspace.ts';

/** Commits, and what agents keep for themselves. */
const isTelltale = pathMatcher(['.git', '.claude', '.codex', '.pi', '.aider*', 'CLAUDE.md', 'CLAUDE.local.md']);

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
  const given = new Set(following.without.map((path) => toBytes(path)));
  const changed = new Set(changedPaths(after, before).filter((path) => !isTelltale(path) && !given.has(path)));
  const isTaken = (path: string): boolean => [path, ...ancestorsOf(path)].some((each) => changed.has(each));
  await workspace.restore(withProtected(await store.readTree(first), after, isTaken));
  const snapshot = await workspace.capture(first);
  const shown = await store.preview(first, snapshot, limits.patchShownBytes);
  const isCut = Buffer.byteLength(shown) >= limits.patchShownBytes;
  const patch = paragraphs(
    shown.replaceAll('\0', '\uFFFD') || '[No file is changed.]',
    isCut && '[The rest is cut off.]',
  );
  return { type: 'inherited', first, snapshot, patch };
}
