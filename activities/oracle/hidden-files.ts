import { subtree, type TreeEntry } from '../../core/file-tree.ts';
import type { Task } from '../../core/task.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';

/** Each hidden file replaces whatever is at its path, be that a file, a folder or a link. */
export async function installHiddenFiles(sandbox: Sandbox, task: Task, files: readonly TreeEntry[]): Promise<void> {
  await sandbox.empty('/tests');
  await sandbox.upload('/tests', files);
  if (task.hasOverlay) await sandbox.upload(sandbox.spec.workdir, subtree(files, 'workspace'));
}
