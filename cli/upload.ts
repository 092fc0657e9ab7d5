import { existsSync, realpathSync } from 'node:fs';
import { packFolder } from '../activities/tasks/pack-folder.ts';
import type { Client } from '../api/client.ts';
import { NotFoundError } from '../core/errors.ts';
import type { Task } from '../core/task.ts';

export async function uploadFolder(client: Client, folder: string): Promise<Task> {
  return client.uploadTask(await packFolder(folder), { source: folder, path: realpathSync(folder) });
}

/** A folder is uploaded. Anything else is taken as the name or digest of a stored task. */
export async function findTask(client: Client, folderOrName: string): Promise<Task> {
  if (existsSync(folderOrName)) return uploadFolder(client, folderOrName);
  return client.task(folderOrName).catch((error) => {
    if (!(error instanceof NotFoundError)) throw error;
    throw new NotFoundError(`${folderOrName}: there is no such folder, and no stored task has that name or digest`);
  });
}
