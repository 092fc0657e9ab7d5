import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { UnavailableError } from '../../core/errors.ts';

/** Nothing is ever checked out, so no name needs refusing; and the repository is a cache, so nothing needs syncing. */
const configuration = `
[core]
  bare = true
  protectNTFS = false
  protectHFS = false
  maxTreeDepth = 4096
  fsync = none
  quotePath = false
[pack]
  compression = 1
[fastimport]
  unpackLimit = 0
`;

export async function createRepository(folder: string): Promise<void> {
  await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  await mkdir(join(folder, 'objects/pack'), { recursive: true, mode: 0o700 });
  await mkdir(join(folder, 'refs'));
  await writeFile(join(folder, 'HEAD'), 'ref: refs/heads/unused\n');
  await writeFile(join(folder, 'config'), configuration);
}

export interface GitProcess {
  child: ChildProcessWithoutNullStreams;
  /** Settles when git has ended, with an error unless it succeeded. */
  ended: Promise<Error | undefined>;
}

/** With no `HOME` and none of the user's variables, git reads no settings but the repository's own. */
export function startGit(folder: string, args: readonly string[]): GitProcess {
  const env = { PATH: process.env.PATH, GIT_DIR: folder, GIT_CONFIG_NOSYSTEM: '1', GIT_ATTR_NOSYSTEM: '1' };
  const child = spawn('git', args, { cwd: folder, env });
  let said = '';
  child.stderr.on('data', (chunk: Buffer) => {
    said = (said + chunk).slice(-2000);
  });
  // A broken pipe says less than the exit that follows it.
  child.stdin.on('error', () => {});
  const ended = new Promise<Error | undefined>((resolve) => {
    child.on('error', ({ message }) =>
      resolve(new UnavailableError(`snapshots need git, which did not start: ${message}`)),
    );
    child.on('close', (status, signal) => {
      resolve(status === 0 ? undefined : new Error(`git ${args[0]} ended with ${signal ?? status}: ${said.trim()}`));
    });
  });
  return { child, ended };
}

export async function git(folder: string, args: readonly string[], input = ''): Promise<Buffer> {
  const { child, ended } = startGit(folder, args);
  child.stdin.end(input);
  const [output, failure] = await Promise.all([buffer(child.stdout), ended]);
  if (failure) throw failure;
  return output;
}

/** The start of a command's output, which may be far too long to hold. */
export async function gitHead(folder: string, args: readonly string[], maxBytes: number): Promise<Buffer> {
  const { child, ended } = startGit(folder, args);
  let output = Buffer.of();
  for await (const chunk of child.stdout) {
    output = Buffer.concat([output, chunk]);
    if (output.length >= maxBytes) return output.subarray(0, maxBytes);
  }
  const failure = await ended;
  if (failure) throw failure;
  return output;
}
