import { existsSync, realpathSync } from 'node:fs';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { decodeText } from '../activities/tasks/normalise.ts';
import { packFolder } from '../activities/tasks/pack-folder.ts';
import type { Client } from '../api/client.ts';
import { InputError, NotFoundError } from '../core/errors.ts';
import { below, type TreeEntry } from '../core/file-tree.ts';
import { repoOfFixture } from '../core/tasks/project-fixture.ts';
import type { Task } from '../core/tasks/task.ts';
import { parseTaskFile } from '../core/tasks/task-file.ts';
import { isTaskFile, packTaskFile } from './bench-task-file.ts';
import { Repository } from './repository.ts';
import { type TaskFolder, writeTaskFolder } from './task-folder.ts';

export async function uploadFolder(client: Client, folder: string): Promise<Task> {
  const archive = await (isTaskFile(folder) ? packTaskFile(folder) : packFolder(folder, () => checkOut(folder)));
  return client.uploadTask(archive, { source: folder, path: realpathSync(folder) });
}

/** The files of the task's `repo`, as its workspace/. It is the client that clones, since it has the user's access. */
async function checkOut(folder: string): Promise<TreeEntry[]> {
  const isFixture = !existsSync(join(folder, 'task.toml'));
  const source = join(folder, isFixture ? 'meta.toml' : 'task.toml');
  const toml = decodeText(await readFile(source), source);
  const repo = isFixture ? repoOfFixture(toml, source) : parseTaskFile(toml, source).repo;
  // A fixture may carry the commit's files, as it must for the API.
  if (!repo?.url || (isFixture && existsSync(join(folder, 'starting-state')))) return [];
  if (existsSync(join(folder, 'workspace'))) {
    throw new InputError(
      `${source}: "${isFixture ? 'repo' : 'proctor.repo'}" takes the place of workspace/; remove one of them`,
    );
  }
  const repository = await Repository.open(repo.url, folder);
  const files = await repository.files(await repository.commit(repo.commit));
  return [{ kind: 'folder', path: 'workspace', mode: 0o755 }, ...below('workspace', files)];
}

/** A folder is uploaded. Anything else is taken as the name or digest of a stored task. */
export async function findTask(client: Client, folderOrName: string): Promise<Task> {
  if (existsSync(folderOrName)) return uploadFolder(client, folderOrName);
  return client.task(folderOrName).catch((error) => {
    if (!(error instanceof NotFoundError)) throw error;
    throw new NotFoundError(`${folderOrName}: there is no such folder, and no stored task has that name or digest`);
  });
}

/** Stores a task that leaves nothing on this machine. */
export async function uploadDraft(client: Client, name: string, task: TaskFolder): Promise<Task> {
  const scratch = await mkdtemp(join(tmpdir(), 'proctor-'));
  const folder = join(scratch, name);
  try {
    await writeTaskFolder(folder, task);
    return await uploadFolder(client, folder);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(error.message.replaceAll(`${folder}/`, '').replaceAll(folder, 'the task'));
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
