import { existsSync } from 'node:fs';
import { chmod, mkdir, mkdtemp, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { stringify } from 'smol-toml';
import { buildTree } from '../activities/tasks/task-tree.ts';
import { InputError, messageOf } from '../core/errors.ts';
import { isInnerPath, type TreeEntry } from '../core/file-tree.ts';
import { quote } from '../core/parse.ts';
import { textFile } from '../core/text-files.ts';

export interface TaskFolder {
  /** What task.toml is to hold. */
  settings: Record<string, unknown>;
  files: readonly TreeEntry[];
}

/** Writes a new task folder, whole or not at all. It never writes over anything. */
export async function writeTaskFolder(folder: string, { settings, files }: TaskFolder): Promise<void> {
  if (existsSync(folder)) throw new InputError(`${folder}: this already exists; remove it, or choose another folder`);
  const stray = files.find(({ path }) => !isInnerPath(path));
  if (stray) throw new InputError(`${folder}: ${quote(stray.path)} is not a path inside the task`);
  const tree = buildTree([textFile('task.toml', toToml(settings)), ...files], folder);

  const unwritable = (error: unknown): never => {
    throw new InputError(`${folder} cannot be written: ${messageOf(error)}`);
  };
  await mkdir(dirname(folder), { recursive: true }).catch(unwritable);
  const partial = await mkdtemp(join(dirname(folder), '.partial-')).catch(unwritable);
  try {
    for (const entry of tree.values()) {
      const path = join(partial, entry.path);
      if (entry.kind === 'folder') await mkdir(path);
      else if (entry.kind === 'link') await symlink(entry.target, path);
      else await writeFile(path, entry.content, { mode: entry.mode, flag: 'wx' });
    }
    await chmod(partial, 0o755);
    await rename(partial, folder);
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
}

/** A long list of strings, such as the ids of tests, gets a line for each, so that it can be read and edited. */
function toToml(settings: TaskFolder['settings']): string {
  return stringify(settings).replace(/^(\w+ = \[) (".{100,}") \]$/gm, (line, key: string, list: string) => {
    const items = list.match(/"(?:[^"\\]|\\.)*"/g) ?? [];
    return items.join(', ') === list ? [key, ...items.map((item) => `  ${item},`), ']'].join('\n') : line;
  });
}
