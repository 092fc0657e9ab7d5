import { startingFiles } from '../../core/tasks/environment.ts';
import type { StepContext } from '../context.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { hideLaterHistory } from './history.ts';

/** Fills the working directory as the task has it. */
export async function placeStartingFiles({ run, signal }: StepContext, sandbox: Sandbox): Promise<void> {
  const { task } = run;
  const files = startingFiles(await run.taskFiles());
  await sandbox.upload(sandbox.spec.workdir, files);
  const tracked = files.flatMap(({ kind, path }) => (kind === 'folder' ? [] : path));
  if (!task.keepHistory) await hideLaterHistory(sandbox, task, tracked, signal);
}
