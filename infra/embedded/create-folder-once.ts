import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, open, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { lockFile } from './file-lock.ts';

/**
 * Makes `folder` appear whole or not at all, whoever is killed and however many try at once. `create` makes the
 * folder that it is given, and may leave scratch files beside it.
 */
export async function createFolderOnce(folder: string, create: (draft: string) => Promise<void>): Promise<void> {
  if (existsSync(folder)) return;
  await mkdir(dirname(folder), { recursive: true });
  const drafts = `${folder}.drafts`;
  const lock = await lockFile(`${drafts}.lock`, Number.POSITIVE_INFINITY);
  try {
    if (existsSync(folder)) return;
    await mkdir(drafts, { recursive: true });
    // A new name each time, because the children of a killed attempt may still be writing under the old one.
    const draft = join(await mkdtemp(join(drafts, 'attempt-')), 'draft');
    await create(draft);
    await syncTree(draft);
    await rename(draft, folder);
    await sync(dirname(folder));
  } finally {
    await rm(drafts, { recursive: true, force: true }).catch(() => undefined);
    lock?.release();
  }
}

async function syncTree(folder: string): Promise<void> {
  const entries = await readdir(folder, { withFileTypes: true });
  await Promise.all(entries.filter((entry) => entry.isFile()).map(({ name }) => sync(join(folder, name))));
  for (const entry of entries) if (entry.isDirectory()) await syncTree(join(folder, entry.name));
  await sync(folder);
}

async function sync(path: string): Promise<void> {
  const file = await open(path);
  await file.sync().finally(() => file.close());
}
