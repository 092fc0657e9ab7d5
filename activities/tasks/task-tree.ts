import { posix } from 'node:path';
import { InputError } from '../../core/errors.ts';
import { subtree, type TreeEntry } from '../../core/file-tree.ts';
import { quote } from '../../core/parse.ts';
import { isLeftOut, isSystemLitter } from './litter.ts';
import { countAgainstLimits, taskUpload } from './upload-limits.ts';

/** A task's entries by their path in its folder: sorted, with every parent present. */
export type TaskTree = ReadonlyMap<string, TreeEntry>;

/** What makes a folder a task's or a project fixture's. The first that a folder has decides. */
export const taskFileNames = ['task.toml', 'meta.toml'];

/** Finds the task in an archive: at its root, or in a folder that holds everything else. */
export function findTaskFolder(
  archived: readonly TreeEntry[],
  source: string,
): { name: string | null; entries: TreeEntry[] } {
  const entries = archived.filter((entry) => !isSystemLitter(entry.path));
  const [taskFile] = entries
    .map((entry) => entry.path)
    .filter((path) => taskFileNames.includes(posix.basename(path)))
    .sort((a, b) => a.split('/').length - b.split('/').length);
  if (!taskFile)
    throw new InputError(
      `${source}: there is no task.toml, nor a project fixture's meta.toml; send the folder of one task`,
    );

  const folder = posix.dirname(taskFile);
  if (folder === '.') return { name: null, entries };
  const stray = entries.find(
    ({ kind, path }) => !path.startsWith(`${folder}/`) && !(kind === 'folder' && taskFile.startsWith(`${path}/`)),
  );
  if (stray) {
    throw new InputError(`${source}: ${quote(stray.path)} is not inside the folder ${quote(folder)}; send one task`);
  }
  return { name: posix.basename(folder), entries: subtree(entries, folder) };
}

export function buildTree(entries: readonly TreeEntry[], source: string, upload = taskUpload): TaskTree {
  const kept = entries.filter((entry) => !isLeftOut(entry.path));
  const tree = new Map(kept.map((entry) => [entry.path, entry]));
  const count = countAgainstLimits(source, upload);

  // The loop also reaches the parents that it adds, and so adds theirs.
  for (const entry of tree.values()) {
    count(entry.kind === 'file' ? entry.content.length : 0);
    const path = posix.dirname(entry.path);
    if (path === '.') continue;
    const parent = tree.get(path) ?? { kind: 'folder', path, mode: 0o755 };
    if (parent.kind !== 'folder') {
      throw new InputError(`${source}: ${quote(entry.path)} is below ${quote(path)}, which is a ${parent.kind}`);
    }
    tree.set(path, parent);
  }
  return new Map([...tree].sort(([a], [b]) => (a < b ? -1 : 1)));
}
