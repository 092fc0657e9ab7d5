import { InputError } from '../../core/errors.ts';
import { importStream } from '../../core/memory/history.ts';
import type { StepContext } from '../context.ts';
import { outputText, type Sandbox } from '../sandbox/sandbox.ts';
import { prelude } from './history.ts';

const command = `${prelude}
rm -rf .git
git init -q --template=
git symbolic-ref HEAD refs/heads/main
introduce
git -c core.logAllRefUpdates=false fast-import --quiet
git read-tree HEAD`;

/** Gives the working directory the task's own commits. With `memory` off, no object in it has ever held a trailer. */
export async function seedHistory({ run, signal }: StepContext, sandbox: Sandbox): Promise<void> {
  const { name, history } = run.task;
  if (!history) return;
  const stdin = Buffer.from(importStream(history, { keepsTrailers: run.definition.spec.memory !== 'off' }));
  const result = await sandbox.run({ id: 'seed-history', command, stdin, timeoutMs: 60_000, signal });
  if (result.exitCode !== 0)
    throw new InputError(
      `task "${name}": its history could not be made: ${outputText(result).trim()}; the sandbox needs git`,
    );
}
