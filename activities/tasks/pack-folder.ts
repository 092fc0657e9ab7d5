import type { Stats } from 'node:fs';
import { constants, lstat, readdir, readFile, readlink, stat } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { getSystemErrorMap } from 'node:util';
import { createGzip, constants as zlib } from 'node:zlib';
import { pack } from 'tar-stream';
import { InputError } from '../../core/errors.ts';
import type { TreeEntry } from '../../core/file-tree.ts';
import { includedBy } from './included.ts';
import { isLeftOut } from './litter.ts';
import { addEntry } from './tar-entries.ts';
import { taskFileNames } from './task-tree.ts';
import { agentUpload, countAgainstLimits, taskUpload, type Upload } from './upload-limits.ts';

/**
 * A task's folder as a tar.gz with one top-level folder of the same name. Links are stored, never followed. `added`
 * gives entries that belong to the task but are not on disk.
 */
export function packFolder(folder: string, added?: () => Promise<TreeEntry[]>): Promise<Buffer> {
  return reading(folder, async () => {
    await expectTaskFolder(folder);
    const found = await survey(folder, taskUpload, await includedBy(folder));
    return archive(basename(resolve(folder)), found, await added?.());
  });
}

/** An agent's folder as a tar.gz whose root it is, so that its name does not count. */
export function packAgentFolder(folder: string): Promise<Buffer> {
  return reading(folder, async () => {
    if (!(await stat(folder)).isDirectory())
      throw new InputError(`${folder}: this is a file; give a folder that holds it`);
    return archive('.', await survey(folder, agentUpload));
  });
}

async function reading(folder: string, work: () => Promise<Buffer>): Promise<Buffer> {
  try {
    return await work();
  } catch (error) {
    const { errno, path } = error as NodeJS.ErrnoException;
    const [, cause] = getSystemErrorMap().get(errno ?? 0) ?? [];
    throw cause ? new InputError(`${path ?? folder}: cannot be read: ${cause}`) : error;
  }
}

async function expectTaskFolder(folder: string): Promise<void> {
  if (!(await stat(folder)).isDirectory()) {
    throw new InputError(`${folder}: this is a file; give the task's folder, which holds task.toml`);
  }
  if (!(await readdir(folder)).some((name) => taskFileNames.includes(name))) {
    throw new InputError(
      `${folder}: there is no task.toml here, nor a project fixture's meta.toml; give the folder of one task`,
    );
  }
}

type Found = Map<string, { onDisk: string; stats: Stats }>;

/** Looks at everything before reading anything, so that a huge folder is refused at once. */
async function survey(folder: string, upload: Upload, included = new Map<string, string>()): Promise<Found> {
  const found: Found = new Map();
  const count = countAgainstLimits(folder, upload);

  async function visit(path: string, onDisk: string): Promise<void> {
    if (isLeftOut(path)) return;
    const stats = await lstat(onDisk);
    if (!stats.isFile() && !stats.isDirectory() && !stats.isSymbolicLink()) {
      throw new InputError(`${onDisk}: the ${upload.noun} cannot hold a pipe, socket or device; remove it`);
    }
    count(stats.isFile() ? stats.size : 0);
    found.set(path, { onDisk, stats });
    if (stats.isDirectory())
      for (const name of await readdir(onDisk)) await visit(`${path}/${name}`, join(onDisk, name));
  }
  for (const name of await readdir(folder)) await visit(name, join(folder, name));
  for (const [path, onDisk] of included) await visit(path, onDisk);
  return found;
}

async function archive(top: string, found: Found, added: readonly TreeEntry[] = []): Promise<Buffer> {
  const tar = pack();
  tar.entry({ name: top, type: 'directory' });
  for (const [path, { onDisk, stats }] of found) {
    const name = `${top}/${path}`;
    if (stats.isDirectory()) tar.entry({ name, type: 'directory' });
    else if (stats.isSymbolicLink()) tar.entry({ name, type: 'symlink', linkname: await readlink(onDisk) });
    else tar.entry({ name, mode: stats.mode & 0o777 }, await readFile(onDisk, { flag: constants.O_NOFOLLOW }));
  }
  for (const entry of added) addEntry(tar, { ...entry, path: `${top}/${entry.path}` });
  tar.finalize();
  return buffer(tar.pipe(createGzip({ level: zlib.Z_BEST_SPEED })));
}
