import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { startGit } from './git.ts';

export interface MergedText {
  content: Buffer;
  hasConflicts: boolean;
}

/** Ours, the common ancestor, and theirs. */
export type Three<T> = readonly [T, T, T];

/** Git's three-way merge of one file, with the ancestor between the markers. Null for a binary file. */
export async function mergeText(
  repository: string,
  versions: Three<Buffer>,
  labels: Three<string>,
): Promise<MergedText | null> {
  if (versions.some((version) => version.includes(0))) return null;
  const folder = await mkdtemp(join(repository, 'merge-'));
  try {
    const files = versions.map((_, index) => join(folder, String(index)));
    await Promise.all(files.map((file, index) => writeFile(file, versions[index] ?? '')));
    const options = ['--stdout', '--diff3', ...labels.flatMap((label) => ['-L', label])];
    const { child, ended } = startGit(repository, ['merge-file', ...options, ...files]);
    const [content, failure] = await Promise.all([buffer(child.stdout), ended]);
    // Up to 127, the exit code counts the conflicts.
    const conflicts = child.exitCode ?? -1;
    if (conflicts < 0 || conflicts > 127) throw failure;
    return { content, hasConflicts: conflicts > 0 };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
