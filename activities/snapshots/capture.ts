import { limits } from '../../core/limits.ts';
import { batchesOf } from '../sandbox/batches.ts';
import type { ByteString } from '../sandbox/byte-strings.ts';
import { type Listed, listWorkspace, type Records, type Scope } from './listing.ts';
import { readFiles } from './read-files.ts';
import type { SnapshotStore } from './store.ts';
import { longestPathBytes, SnapshotTooLargeError } from './too-large.ts';
import { type Content, contentOf, type Tree } from './tree.ts';

/** What each path held when it was last read. It stands for as long as the path's stamp does. */
export type Readings = Map<ByteString, { kind: 'file' | 'link'; stamp: string | undefined; content: Content }>;

/** What a scan leaves for the next one. */
export interface Scan {
  readings: Readings;
  bytes: number;
  /** Unset unless they and the readings cover each other: locked folders hide entries, and a file may be away when read. */
  records: Records | undefined;
}

/** Describes the workspace as a tree, and adds to the store what the earlier readings do not cover. */
export async function scan(
  scope: Scope,
  store: SnapshotStore,
  earlier: Readings,
  records: Records,
): Promise<Scan & { tree: Tree }> {
  const listing = await listWorkspace(scope, records);
  const entries = listing.entries.filter(({ kind }) => kind !== 'other');
  let bytesLeft = limits.snapshotBytes - entries.reduce((sum, { size }) => sum + size, 0);
  if (entries.length > limits.snapshotFiles) throw new SnapshotTooLargeError('files');
  if (bytesLeft < 0) throw new SnapshotTooLargeError('bytes');
  if (entries.some(({ path }) => path.length > longestPathBytes)) throw new SnapshotTooLargeError('path');

  const groups = hardLinkGroups(entries);
  const readings: Readings = new Map();
  const unread: Listed[] = [];
  for (const entry of entries) {
    if (entry.kind === 'folder' || (groups.get(entry.path) ?? entry.path) !== entry.path) continue;
    const reading = earlier.get(entry.path);
    if (reading?.stamp !== undefined && reading.stamp === entry.stamp) readings.set(entry.path, reading);
    else unread.push(entry);
  }

  for (const batch of batchesOf(unread)) {
    const files = await readFiles(scope, batch, listing.lockedFolders);
    const changed: Buffer[] = [];
    for (const { path, size, stamp } of batch) {
      const file = files.get(path);
      if (!file) continue;
      bytesLeft -= file.bytes.length - size;
      const content = contentOf(file.bytes);
      if (content.blob !== earlier.get(path)?.content.blob) changed.push(file.bytes);
      readings.set(path, { kind: file.kind, stamp, content });
    }
    if (bytesLeft < 0) throw new SnapshotTooLargeError('bytes');
    await store.addBlobs(changed);
  }
  return {
    tree: treeOf(entries, readings, groups),
    readings,
    bytes: limits.snapshotBytes - bytesLeft,
    records: listing.lockedFolders.size === 0 && unread.every(({ path }) => readings.has(path)) ? records : undefined,
  };
}

/** For each path that shares its inode with others in the workspace, the first of those paths. */
function hardLinkGroups(entries: readonly Listed[]): Map<ByteString, ByteString> {
  const pathsByInode = new Map<string, ByteString[]>();
  for (const { inode, path } of entries) {
    if (inode !== undefined && !pathsByInode.get(inode)?.push(path)) pathsByInode.set(inode, [path]);
  }
  const groups = new Map<ByteString, ByteString>();
  for (const paths of pathsByInode.values()) {
    const [first = ''] = paths.sort();
    if (paths.length > 1) for (const path of paths) groups.set(path, first);
  }
  return groups;
}

function treeOf(entries: readonly Listed[], readings: Readings, groups: Map<ByteString, ByteString>): Tree {
  const tree: Tree = new Map();
  for (const { path, kind, mode } of entries) {
    const group = groups.get(path);
    const reading = readings.get(group ?? path);
    if (kind === 'folder') tree.set(path, { kind, mode });
    else if (reading?.kind === 'file') tree.set(path, { kind: 'file', mode, group, ...reading.content });
    else if (reading) tree.set(path, { kind: 'link', ...reading.content });
  }
  return tree;
}
