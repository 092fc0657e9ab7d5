import { subtree } from '../../core/file-tree.ts';
import type { TaskStep } from '../../core/tasks/environment.ts';
import type { StepContext } from '../context.ts';
import { awaitHealth } from '../environment/healthcheck.ts';
import { fillFolders, type OpenSandbox, type Purpose } from '../open-sandbox.ts';
import { outputText } from '../sandbox/sandbox.ts';
import { stateFolder } from '../sandbox/shell-scripts.ts';

const setupMs = 1800_000;

/** The output of a step's check could give its answers away too. */
const clearGrading = `find ${stateFolder} -name 'check.*' -exec rm -f {} +
  rm -rf /tests /logs/verifier && mkdir -p -m 777 /logs/verifier`;

/** Readies the one sandbox of a multi-step task for a step, as Harbor does. Gives null, or why the step cannot start. */
export async function startStep(
  { run, signal }: StepContext,
  { held, sandbox }: OpenSandbox,
  { session, folders }: Purpose,
  step: TaskStep,
): Promise<string | null> {
  const id = `${session}.setup`;
  const files = subtree(await run.taskFiles(), `steps/${step.name}/workdir`);
  if (!(await sandbox.hasStarted(id))) {
    const command = clearGrading;
    await held.root.run({ id: `${session}.clear`, command, timeoutMs: setupMs, signal });
    await fillFolders(run, held.root, folders);
    await held.root.upload(held.spec.workdir, files);
  }
  if (files.some(({ path }) => path === 'setup.sh')) {
    const result = await sandbox.run({
      id,
      command: 'bash "$PWD/setup.sh"',
      timeoutMs: setupMs,
      keepBytes: 1000,
      signal,
    });
    if (result.exitCode !== 0)
      return `its setup.sh failed (${result.exitCode ?? result.ended}): ${outputText(result)}`.trim();
  }
  return step.healthcheck && awaitHealth(sandbox, step.healthcheck, signal);
}
