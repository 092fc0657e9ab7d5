import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { chmod, link, mkdir, mkdtemp, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ConflictError } from '../../core/errors.ts';
import { resultFiles } from '../../core/results/files.ts';
import { isSameRun, type ResultFolder } from '../../core/results/format.ts';
import { readManifest } from '../../core/results/read-result.ts';

const decode = (content?: Buffer): string => new TextDecoder().decode(content);

const sharedFiles: string[] = [resultFiles.task, resultFiles.start];

/** Writes result folders, and never over a file. They share their task and starting state through hard links. */
export class ResultWriter {
  /** By the hash of their content. */
  private readonly shared = new Map<string, string>();

  /** A folder that has this run already only gains the files that it lacks. */
  async write(folder: string, files: ResultFolder): Promise<'exported' | 'present'> {
    const isThere = existsSync(folder);
    if (isThere && !(await holdsSameRun(folder, files)))
      throw new ConflictError(`${folder} exists and is not this export; remove it, or choose another --out`);
    const wanted = [...files].filter(([path]) => !existsSync(join(folder, path)));
    if (wanted.length === 0) return 'present';

    await mkdir(dirname(folder), { recursive: true });
    const partial = await mkdtemp(join(dirname(folder), '.partial-'));
    const hashes = new Map(
      wanted
        .filter(([path]) => sharedFiles.includes(path))
        .map(([path, content]) => [path, createHash('sha256').update(content).digest('hex')]),
    );
    try {
      for (const [path, content] of wanted) {
        const [file, twin] = [join(partial, path), this.shared.get(hashes.get(path) ?? '')];
        const write = (): Promise<void> => writeFile(file, content);
        await mkdir(dirname(file), { recursive: true });
        // Not every file system has hard links.
        await (twin ? link(twin, file).catch(write) : write());
      }
      await chmod(partial, 0o755);
      for (const path of isThere ? wanted.map(([path]) => path) : ['']) {
        await mkdir(dirname(join(folder, path)), { recursive: true });
        await rename(join(partial, path), join(folder, path));
      }
    } finally {
      await rm(partial, { recursive: true, force: true });
    }
    for (const [path, hash] of hashes) this.shared.set(hash, join(folder, path));
    return 'exported';
  }
}

async function holdsSameRun(folder: string, files: ResultFolder): Promise<boolean> {
  const ours = readManifest(decode(files.get(resultFiles.manifest)));
  try {
    const theirs = readManifest(decode(await readFile(join(folder, resultFiles.manifest))));
    return isSameRun(ours.checksums, theirs.checksums);
  } catch {
    return false;
  }
}
