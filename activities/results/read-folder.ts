import { readdir, readFile, stat } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { InputError } from '../../core/errors.ts';
import { countResultFiles, isResultArchive, isTelltale, resultFiles } from '../../core/results/files.ts';
import type { ResultFolder } from '../../core/results/format.ts';
import { runIdSchema } from '../../core/results/schemas.ts';
import { isSystemLitter } from '../tasks/litter.ts';
import { packResult } from './archive.ts';

const deepest = 4;

/** The runs at or below a path. What looks like a run but is broken is among them, so that it gets reported. */
export async function findResults(path: string, depth = 0): Promise<string[]> {
  const entries = await readdir(path, { withFileTypes: true }).catch(() => null);
  if (!entries) return [path];
  const isNamedAsRun = runIdSchema.safeParse(basename(resolve(path))).success;
  if (entries.some(({ name }) => isTelltale(name))) return [path];

  const found: string[] = [];
  for (const entry of depth < deepest ? entries : []) {
    const { name } = entry;
    if (name.startsWith('.') || name === 'node_modules' || isSystemLitter(name)) continue;
    const inner = join(path, name);
    const isFolder = entry.isSymbolicLink()
      ? (await stat(inner).catch(() => null))?.isDirectory()
      : entry.isDirectory();
    if (isFolder) found.push(...(await findResults(inner, depth + 1)));
    else if (isResultArchive(name)) found.push(inner);
  }
  return found.length === 0 && isNamedAsRun ? [path] : found.sort();
}

/** A tar.gz of only the files that an import reads. A file is taken to be such an archive already. */
export async function archiveOf(path: string): Promise<Buffer> {
  const count = countResultFiles();
  const stats = await stat(path);
  if (!stats.isDirectory()) {
    if (!stats.isFile()) throw new InputError('this is neither a folder nor a file');
    if (/\.zip$/i.test(path)) throw new InputError('this is a zip file; unpack it, and import the folder');
    count('', stats.size);
    return readFile(path);
  }
  const present = await readdir(path);
  const names = Object.values(resultFiles).filter((name) => present.includes(name));
  for (const name of names) {
    const file = await stat(join(path, name));
    if (!file.isFile()) throw new InputError(`${name} is not a file`);
    count(name, file.size);
  }
  const folder: ResultFolder = new Map();
  for (const name of names) folder.set(name, await readFile(join(path, name)));
  return packResult('run', folder);
}
