import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

export const systemPath = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

/** Runs a system tool on the host and gives its stdout. A failure's `stderr` holds what the tool said. */
export async function hostCommand(program: string, args: readonly string[], signal?: AbortSignal): Promise<string> {
  const { stdout } = await promisify(execFile)(program, args, { env: { PATH: systemPath }, signal });
  return stdout;
}
