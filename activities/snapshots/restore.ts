import { batchesOf } from '../sandbox/batches.ts';
import type { ByteString } from '../sandbox/byte-strings.ts';
import { FolderWriter } from '../sandbox/folder-writer.ts';
import { ancestorsOf } from '../sandbox/paths.ts';
import type { ArchiveEntry } from '../sandbox/tar-archive.ts';
import { listWorkspace, type Scope } from './listing.ts';
import type { SnapshotStore } from './store.ts';
import { type Entry, type Tree, usualFolder } from './tree.ts';

/** Makes the workspace equal `tree`. Ignored paths stay, and so do the folders that hold them. */
export async function restoreTree(scope: Scope, store: SnapshotStore, tree: Tree): Promise<void> {
  const wanted: Tree = new Map([...tree].filter(([path]) => !scope.isIgnored(path)));
  const { entries: present } = await listWorkspace(scope);
  const presentFolders = present.filter(({ kind }) => kind === 'folder').map(({ path }) => path);
  const strayFiles = present.filter(({ kind, path }) => kind !== 'folder' && !wanted.has(path)).map(({ path }) => path);
  const modes = new Map<ByteString, number>();
  for (const [path, entry] of wanted) if (entry.kind === 'folder') modes.set(path, entry.mode);

  const writer = new FolderWriter(scope.sandbox, scope.workdir);
  await writer.makeFolders([...new Set([...presentFolders, ...modes.keys()])]);
  await writer.remove(strayFiles);
  await writer.removeFoldersIfEmpty(presentFolders.filter((path) => !modes.has(path)));
  await writeFiles(writer, store, wanted);
  await writer.setFolderModes(modes);
}

async function writeFiles(writer: FolderWriter, store: SnapshotStore, tree: Tree): Promise<void> {
  const files = [...tree].flatMap(([path, entry]) => (entry.kind === 'folder' ? [] : [{ path, ...entry }]));
  const writtenGroups = new Map<string, ByteString>();
  for (const batch of batchesOf(files)) {
    const contents = await store.readBlobs(batch.map(({ blob }) => blob));
    const entries = batch.map((file, index): ArchiveEntry => {
      const { path } = file;
      const content = contents[index] as Buffer;
      if (file.kind === 'link') return { kind: 'link', path, target: content.toString('latin1') };
      // A protected file may be in a group with files that the agent changed, and must not share their content.
      const group = `${file.blob} ${file.mode} ${file.group ?? path}`;
      const target = writtenGroups.get(group);
      if (target !== undefined) return { kind: 'hard-link', path, target };
      if (file.group !== undefined) writtenGroups.set(group, path);
      return { kind: 'file', path, mode: file.mode, content };
    });
    await writer.write(entries);
  }
}

/** `tree`, with each protected path as it is in `original`, and real folders all the way down to it. */
export function withProtected(tree: Tree, original: Tree, isProtected: (path: ByteString) => boolean): Tree {
  const merged: Tree = new Map([...tree].filter(([path]) => !isProtected(path)));
  for (const [path, entry] of original) {
    if (!isProtected(path)) continue;
    merged.set(path, entry);
    for (const folder of ancestorsOf(path)) {
      if (merged.get(folder)?.kind !== 'folder') merged.set(folder, original.get(folder) ?? usualFolder);
    }
  }
  return merged;
}

/** The files and links that are in only one of the trees, or that differ between them. */
export function changedPaths(tree: Tree, original: Tree): ByteString[] {
  const stamp = (entry: Entry | undefined): string =>
    !entry || entry.kind === 'folder' ? '' : `${entry.blob} ${entry.kind === 'file' ? entry.mode : 'link'}`;
  const paths = new Set([...tree.keys(), ...original.keys()]);
  return [...paths].filter((path) => stamp(tree.get(path)) !== stamp(original.get(path))).sort();
}
