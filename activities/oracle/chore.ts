import { SandboxBrokenError } from '../sandbox/backend.ts';
import { transferDeadlineMs } from '../sandbox/connection.ts';
import { outputText } from '../sandbox/job.ts';
import type { Grader } from './grader.ts';

export const remove = 'remove() { rm -rf "$@" 2>/dev/null || { chmod -R u+rwx "$@"; rm -rf "$@"; }; }';

/** A script that archives the working directory. tar exits with 1 for a log that is still growing. */
export function saveTo(archive: string): string {
  return `rm -f ${archive} && { tar -cf ${archive} . || [ $? = 1 ]; }`;
}

/** A script that replaces all of the working directory with an archive, and keeps the archive. */
export function resetTo(archive: string): string {
  return `${remove}\n[ -f ${archive} ] && remove ./* ./.[!.]* ./..?* && tar -xpf ${archive}`;
}

/** Saves or resets the working directory. If that fails it is in doubt, and later checks need a new sandbox. */
export async function chore(grader: Grader, name: string, script: string): Promise<void> {
  const command = `PATH=/usr/bin:/bin:$PATH; unset TAR_OPTIONS\n${script}`;
  const result = await grader.exec(name, { command, timeoutMs: transferDeadlineMs });
  if (result.exitCode !== 0) {
    throw new SandboxBrokenError(
      `its working directory could not be saved or reset: ${outputText(result).slice(0, 300)}`,
    );
  }
}
