import { spawn } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, UnavailableError } from '../../core/errors.ts';
import { withDeadline } from '../awake-clock.ts';
import type { SandboxSpec } from './backend.ts';
import { nullIfGone, type SandboxFolder, type SandboxRecord } from './bubblewrap-folder.ts';
import type { Isolation } from './bubblewrap-isolation.ts';
import { mountArguments, type Toolchains } from './bubblewrap-mounts.ts';
import { homeFolder } from './bubblewrap-root.ts';
import { controlFolder, listeningInit, memoryMounts } from './shell-scripts.ts';

export interface Host {
  bwrap: string;
  toolchains: Toolchains;
  isolation: Isolation;
}

const deadlineMs = 120_000;
const checkEveryMs = 5;
const sharedMemoryBytes = 64 * 1024 * 1024;

/** Joins the cgroups before bubblewrap starts, so that no process of the sandbox is ever outside them. */
const launchScript = `
exec 2>"$1/log" 3>"$2"; shift 2
while [ "$1" != -- ]; do echo $$ >"$1/cgroup.procs" || exit; shift; done
shift; umask 022; exec "$@"`;

/** Starts a sandbox's first process, which outlives this one. */
export async function launch(
  host: Host,
  spec: SandboxSpec,
  folder: SandboxFolder,
  record: SandboxRecord,
): Promise<void> {
  const scratch = [...memoryMounts, { path: '/dev/shm', bytes: sharedMemoryBytes }];
  const command = [
    ...[host.bwrap, ...host.isolation.options, '--info-fd', '3'],
    ...['--bind', join(folder.path, record.token), '/', '--proc', '/proc', '--dev', '/dev'],
    ...(await mountArguments(host.toolchains, spec.hidden)),
    ...(spec.network ? ['--ro-bind-try', '/etc/resolv.conf', '/etc/resolv.conf'] : ['--unshare-net']),
    ...scratch.flatMap(({ path, bytes }) => ['--perms', '1777', '--size', String(bytes), '--tmpfs', path]),
    ...['--ro-bind', folder.control, controlFolder],
    ...(spec.mounts ?? []).flatMap((mount) => ['--ro-bind', mount.folder, mount.target]),
    ...[...host.isolation.launcher, ...listeningInit],
  ];
  const args = ['-c', launchScript, 'sh', folder.path, folder.infoFile, ...record.cgroups, '--', ...command];
  const env = { PATH: host.toolchains.searchPath, HOME: homeFolder, LANG: 'C.UTF-8' };

  await attempt(`start sandbox ${spec.name}`, async (signal) => {
    const child = spawn('/bin/sh', args, { cwd: '/', env, detached: true, stdio: 'ignore' });
    let ended = false;
    for (const event of ['exit', 'error']) child.on(event, () => (ended = true));
    child.unref();
    await until(() => ended || folder.isListening(), signal);
    if (ended) throw new Error((await readFile(join(folder.path, 'log'), 'utf8')).trim());
  });
}

/** The first process of a pid namespace becomes a zombie only after the kernel has ended all the others. */
export async function stop(folder: SandboxFolder, signal: AbortSignal): Promise<void> {
  const pid = await folder.livePid();
  if (pid === null) return;
  try {
    process.kill(pid, 'SIGKILL');
  } catch (error) {
    nullIfGone(error);
  }
  await until(async () => {
    const status = await readFile(`/proc/${pid}/status`, 'utf8').catch(nullIfGone);
    return status === null || /^State:\s+[ZX]/m.test(status);
  }, signal);
}

export async function until(condition: () => boolean | Promise<boolean>, signal: AbortSignal): Promise<void> {
  while (!(await condition())) await sleep(checkEveryMs, undefined, { signal });
}

export async function attempt(
  what: string,
  work: (signal: AbortSignal) => Promise<void>,
  ms = deadlineMs,
): Promise<void> {
  try {
    await withDeadline({ ms, what: 'it' }, work);
  } catch (error) {
    throw new UnavailableError(`bubblewrap could not ${what}: ${messageOf(error)}`, { cause: error });
  }
}
