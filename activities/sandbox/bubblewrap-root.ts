import { chmod, chown, lstat, mkdir, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { nullIfGone } from './bubblewrap-folder.ts';
import type { Isolation } from './bubblewrap-isolation.ts';
import type { Toolchains } from './bubblewrap-mounts.ts';
import { hostCommand } from './host-command.ts';
import { ancestorsOf } from './paths.ts';
import { stateFolder } from './shell-scripts.ts';

export const homeFolder = '/home/agent';

export async function makeRoot(root: string, { uid, gid }: Isolation, folders: readonly string[]): Promise<void> {
  const wanted = ['/etc', '/tmp', '/var/tmp', homeFolder, ...folders];
  for (const folder of new Set(wanted.flatMap((path) => ancestorsOf(posix.join('/', path, '/'))))) {
    await mkdir(join(root, folder));
    await chmod(join(root, folder), 0o755);
    await chown(join(root, folder), uid, gid);
  }
  const files = {
    passwd: `agent:x:${uid}:${gid}::${homeFolder}:/bin/sh\n`,
    group: `agent:x:${gid}:\n`,
    hosts: '127.0.0.1 localhost sandbox\n::1 localhost\n',
  };
  for (const [name, content] of Object.entries(files)) {
    await writeFile(join(root, 'etc', name), content);
    await chown(join(root, 'etc', name), uid, gid);
  }
}

/**
 * Starts from a saved root. Bubblewrap follows links when it makes its mount points, and does so with the host in
 * reach, so the way to each is cleared first. Nothing runs in the root meanwhile.
 */
export async function copyRoot(
  saved: string,
  root: string,
  toolchains: Toolchains,
  signal: AbortSignal,
): Promise<void> {
  await hostCommand('cp', ['-a', saved, root], signal);
  const mountPoints = [
    ...['/proc', '/dev', '/etc/resolv.conf', stateFolder],
    ...toolchains.paths,
    ...toolchains.links.map(({ path }) => path),
  ];
  const remove = (paths: string[]): Promise<string> => hostCommand('rm', ['-rf', ...paths], signal);
  for (const folder of new Set(mountPoints.flatMap(ancestorsOf))) {
    const path = join(root, folder);
    const found = await lstat(path).catch(nullIfGone);
    if (found?.isDirectory()) await chmod(path, found.mode | 0o700);
    else if (found) await remove([path]);
  }
  await remove(mountPoints.map((path) => join(root, path)));
}
