import { subtree, type TreeEntry } from '../../core/file-tree.ts';
import type { Task } from '../../core/tasks/task.ts';
import { type Sandbox, SandboxBrokenError } from '../sandbox/sandbox.ts';

/**
 * Each hidden file replaces whatever is at its path, be that a file, a folder or a link. A sandbox that is running and
 * will not take them was made so by what ran in it, so that stays a broken sandbox, which fails the check unrun.
 */
export async function installHiddenFiles(sandbox: Sandbox, task: Task, files: readonly TreeEntry[]): Promise<void> {
  try {
    await sandbox.empty('/tests');
    await sandbox.upload('/tests', files);
    if (task.hasOverlay) await sandbox.upload(sandbox.spec.workdir, subtree(files, 'workspace'));
  } catch (error) {
    if (!(error instanceof SandboxBrokenError)) throw error;
    throw new SandboxBrokenError(`the hidden files could not be installed: ${error.message}`);
  }
}
