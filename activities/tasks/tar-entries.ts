import type { Pack } from 'tar-stream';
import type { TreeEntry } from '../../core/file-tree.ts';

export function addEntry(tar: Pack, entry: TreeEntry): void {
  const { path: name } = entry;
  if (entry.kind === 'folder') tar.entry({ name, type: 'directory', mode: entry.mode });
  else if (entry.kind === 'link') tar.entry({ name, type: 'symlink', linkname: entry.target });
  else tar.entry({ name, mode: entry.mode }, Buffer.from(entry.content));
}
