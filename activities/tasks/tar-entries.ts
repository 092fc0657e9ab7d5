import { buffer } from 'node:stream/consumers';
import { createGzip } from 'node:zlib';
import { type Pack, pack } from 'tar-stream';
import type { TreeEntry } from '../../core/file-tree.ts';

export function addEntry(tar: Pack, entry: TreeEntry, mtime = new Date()): void {
  const { path: name } = entry;
  if (entry.kind === 'folder') tar.entry({ name, mtime, type: 'directory', mode: entry.mode });
  else if (entry.kind === 'link') tar.entry({ name, mtime, type: 'symlink', linkname: entry.target });
  else tar.entry({ name, mtime, type: 'file', mode: entry.mode }, entry.content as Buffer);
}

/** A tar.gz in which the same entries give the same bytes, so that git stores the task of many runs once. */
export function packEntries(entries: readonly TreeEntry[], mtime = new Date('2000-01-01Z')): Promise<Buffer> {
  const tar = pack();
  for (const entry of entries) addEntry(tar, entry, mtime);
  tar.finalize();
  return buffer(tar.pipe(createGzip()));
}
