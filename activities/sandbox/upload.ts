import { InputError } from '../../core/errors.ts';
import { isInnerPath, type TreeEntry } from '../../core/file-tree.ts';
import { batchesOf } from './batches.ts';
import { type ByteString, toBytes } from './byte-strings.ts';
import type { FolderWriter } from './folder-writer.ts';
import { ancestorsOf, isWithin } from './paths.ts';
import type { ArchiveEntry } from './tar-archive.ts';

export async function upload(writer: FolderWriter, entries: readonly TreeEntry[]): Promise<void> {
  const { folders, modes, files } = outcomeOf(entries);
  await writer.makeFolders([...folders]);
  for (const batch of batchesOf(files.values())) await writer.write(batch);
  await writer.setFolderModes(modes);
}

interface Outcome {
  folders: Set<ByteString>;
  /** A folder that is only implied by a path below it keeps the mode that it has. */
  modes: Map<ByteString, number>;
  files: Map<ByteString, ArchiveEntry & { size?: number }>;
}

/** What would be left after writing the entries one by one, each replacing whatever is in its way. */
function outcomeOf(entries: readonly TreeEntry[]): Outcome {
  const { folders, modes, files }: Outcome = { folders: new Set(), modes: new Map(), files: new Map() };
  const addFolder = (path: ByteString): void => {
    files.delete(path);
    folders.add(path);
  };
  const dropFolder = (folder: ByteString): void => {
    for (const paths of [folders, modes, files]) {
      for (const path of paths.keys()) if (isWithin(path, folder)) paths.delete(path);
    }
  };

  for (const entry of entries) {
    if (!isInnerPath(entry.path)) throw new InputError(`"${entry.path}" is not a plain path inside its folder`);
    const path = toBytes(entry.path);
    ancestorsOf(path).forEach(addFolder);
    if (entry.kind === 'folder') {
      addFolder(path);
      modes.set(path, entry.mode);
      continue;
    }
    if (folders.has(path)) dropFolder(path);
    if (entry.kind === 'file') files.set(path, { ...entry, path, size: entry.content.length });
    else files.set(path, { kind: 'link', path, target: toBytes(entry.target) });
  }
  return { folders, modes, files };
}
