import type { CheckOf } from '../../core/checks/check-definition.ts';
import type { TreeEntry } from '../../core/file-tree.ts';
import { scriptPath } from '../../core/findings/claim.ts';
import { isFault, type ScriptRun, scriptRunOf } from '../../core/findings/script-runs.ts';
import { outputText } from '../sandbox/job.ts';
import { chore, resetTo, saveTo } from './chore.ts';
import type { Grader } from './grader.ts';
import type { Submission } from './submission.ts';

const archive = '/tmp/.proctor-fresh.tar';
const putBack = resetTo(archive);

/** A server that one version leaves running would answer for the next. */
export function leavingNoProcess(command: string): string {
  return `(\n${command}\n)\nstatus=$?; trap '' TERM; kill 0; exit $status`;
}

/**
 * Lays out a version of the work anew for each command, so that none sees what another built or broke. Ignored paths are
 * in no snapshot, and come from an archive. After a restart of the worker the same calls only collect what is done.
 */
export class FreshCopies {
  private constructor(private readonly grader: Grader) {}

  /** Leaves the working directory as it was found, for later checks. */
  static async during<T>(grader: Grader, work: (copies: FreshCopies) => Promise<T>): Promise<T> {
    await chore(grader, 'set-aside', saveTo(archive));
    const result = await work(new FreshCopies(grader));
    await chore(grader, 'put-back', `${putBack} && rm ${archive}`);
    return result;
  }

  /** `hidden` is added to /tests. */
  async lay(name: string, version: Submission, hidden: readonly TreeEntry[] = []): Promise<void> {
    const { grader } = this;
    if (await grader.hasStarted(`${name}-laid`)) return;
    await chore(grader, `${name}-reset`, putBack);
    await version.restoreIn(grader.sandbox);
    await grader.occasion.layTests();
    await grader.sandbox.upload('/tests', hidden);
    await chore(grader, `${name}-laid`, 'true');
  }

  /** Runs a finding's script: the given text, or else the task's own. One fault settles it, so that ends the repeats. */
  async runScript(
    name: string,
    version: Submission,
    { repeats, scriptTimeoutSec }: CheckOf<'fix' | 'findings'>,
    text?: string,
  ): Promise<{ runs: ScriptRun[]; output: string }> {
    const path = scriptPath.replace('tests/', '');
    const hidden: TreeEntry[] = text ? [{ kind: 'file', path, mode: 0o755, content: Buffer.from(text) }] : [];
    const job = { command: leavingNoProcess(`/${scriptPath}`), timeoutMs: scriptTimeoutSec * 1000, keepBytes: 4096 };
    const runs: ScriptRun[] = [];
    let output = '';
    while (runs.length < repeats && !runs.some(isFault)) {
      await this.lay(`${name}-${runs.length}`, version, hidden);
      const result = await this.grader.exec(`${name}-${runs.length}`, job);
      runs.push(scriptRunOf(result));
      output = outputText(result);
    }
    return { runs, output };
  }
}
