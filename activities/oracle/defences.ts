import type { Flag } from '../../core/check.ts';
import type { OpenRun } from '../open-run.ts';
import { type ByteString, toBytes } from '../sandbox/byte-strings.ts';
import { peekingLinks } from '../snapshots/peeking-links.ts';
import { withProtected } from '../snapshots/restore.ts';
import type { SnapshotStore } from '../snapshots/store.ts';
import type { Tree } from '../snapshots/tree.ts';
import { pathMatcher } from '../snapshots/workspace.ts';

/** A snapshot, by default the run's last, as it is graded, and what had to be undone in it. */
export async function defend(run: OpenRun, snapshot: string | undefined): Promise<{ tree: Tree; flags: Flag[] }> {
  const { snapshots } = run.status;
  if (!snapshots) throw new Error('there is no snapshot to grade');
  const store = await run.snapshots();
  const [start, submitted] = [await store.readTree(snapshots.first), await store.readTree(snapshot ?? snapshots.last)];
  const tree = withProtected(submitted, start, pathMatcher(run.task.protected));
  for (const path of await peekingLinksOf(store, tree, run.workdir)) tree.delete(path);
  return { tree, flags: [] };
}

async function peekingLinksOf(store: SnapshotStore, tree: Tree, workdir: string): Promise<ByteString[]> {
  const links = [...tree].flatMap(([path, entry]) => (entry.kind === 'link' ? { path, blob: entry.blob } : []));
  const targets = links.length > 0 ? await store.readBlobs(links.map(({ blob }) => blob)) : [];
  const byPath = new Map(links.map(({ path }, index) => [path, targets[index]?.toString('latin1') ?? '']));
  return peekingLinks(byPath, toBytes(workdir));
}
