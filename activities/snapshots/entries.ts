import type { TreeEntry } from '../../core/file-tree.ts';
import { toBytes, toText } from '../sandbox/byte-strings.ts';
import { ancestorsOf } from '../sandbox/paths.ts';
import type { SnapshotStore } from './store.ts';
import { contentOf, type Tree, usualFolder } from './tree.ts';

/** Stores files that are not a workspace as a snapshot, so that they are saved and copied with the run's others. */
export async function storeEntries(store: SnapshotStore, entries: readonly TreeEntry[]): Promise<string> {
  const tree: Tree = new Map();
  for (const entry of entries) {
    const path = toBytes(entry.path);
    // Two services may disagree on what is at one path, and the first is believed.
    const isBlocked = ancestorsOf(path).some((folder) => (tree.get(folder)?.kind ?? 'folder') !== 'folder');
    if (isBlocked || tree.has(path)) continue;
    for (const folder of ancestorsOf(path)) if (!tree.has(folder)) tree.set(folder, usualFolder);
    if (entry.kind === 'folder') {
      tree.set(path, { kind: 'folder', mode: entry.mode & 0o777 });
      continue;
    }
    const bytes = entry.kind === 'file' ? entry.content : Buffer.from(entry.target);
    await store.addBlobs([bytes]);
    const content = contentOf(bytes);
    tree.set(
      path,
      entry.kind === 'file' ? { kind: 'file', mode: entry.mode & 0o777, ...content } : { kind: 'link', ...content },
    );
  }
  return store.writeTree(null, tree);
}

/** Sorted, parents first. */
export async function readEntries(store: SnapshotStore, snapshot: string): Promise<TreeEntry[]> {
  const tree = [...(await store.readTree(snapshot))].sort(([a], [b]) => (a < b ? -1 : 1));
  const contents = await store.readBlobs(tree.flatMap(([, entry]) => (entry.kind === 'folder' ? [] : entry.blob)));
  let next = 0;
  return tree.map(([bytes, entry]): TreeEntry => {
    const path = toText(bytes);
    if (entry.kind === 'folder') return { kind: 'folder', path, mode: entry.mode };
    const content = contents[next++] as Buffer;
    return entry.kind === 'file'
      ? { kind: 'file', path, mode: entry.mode, content }
      : { kind: 'link', path, target: content.toString() };
  });
}
