import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readlink } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { text } from 'node:stream/consumers';
import { UnavailableError } from '../../core/errors.ts';
import type { TreeEntry } from '../../core/file-tree.ts';
import { withDeadline } from '../awake-clock.ts';
import type { TreeRequest } from './backend.ts';
import type { Isolation } from './bubblewrap-isolation.ts';
import { transferDeadlineMs } from './connection.ts';
import { systemPath } from './host-command.ts';
import { readArchive } from './read-archive.ts';

interface Jail {
  bwrap: string;
  isolation: Isolation;
  mounts: string[];
}

const mostLinks = 40;

/** Status 1 means only that a file changed while it was read. */
const script = `cd "/sandbox$1" 2>/dev/null || exit 0; tar -cf - --ignore-failed-read "./$2" || [ $? = 1 ]`;

/** Runs the host's tar in a second sandbox, so that no link in the first can lead it to the host's files. */
export async function readRoot(
  { bwrap, isolation, mounts }: Jail,
  root: string,
  request: TreeRequest,
): Promise<TreeEntry[] | null> {
  const { dir, base } = posix.parse(posix.resolve('/', request.path));
  const args = [
    ...[...isolation.options, '--unshare-net', '--die-with-parent', ...mounts, '--dev', '/dev'],
    ...['--ro-bind', root, '/sandbox', ...isolation.launcher],
    ...['sh', '-c', script, 'sh', await followLinks(root, dir), base],
  ];
  const child = spawn(bwrap, args, { env: { PATH: systemPath }, stdio: ['ignore', 'pipe', 'pipe'] });
  try {
    const [entries, said, [status]] = await withDeadline(
      { ms: transferDeadlineMs, what: `reading ${request.path}` },
      () => Promise.all([readArchive(child.stdout, request), text(child.stderr), once(child, 'exit')]),
    );
    if (status !== 0) throw new UnavailableError(`bubblewrap could not read ${request.path}: ${said.trim()}`);
    return entries;
  } finally {
    child.stdout.destroy();
    child.kill('SIGKILL');
  }
}

/** Where a folder is when links start from the sandbox's root. */
async function followLinks(root: string, folder: string): Promise<string> {
  const names = folder.split('/');
  let path = '/';
  for (let links = 0; names.length > 0 && links <= mostLinks; ) {
    const next = posix.join(path, names.shift() ?? '');
    const target = await readlink(join(root, next)).catch(() => null);
    if (target === null) path = next;
    else {
      links += 1;
      names.unshift(...target.split('/'));
      if (posix.isAbsolute(target)) path = '/';
    }
  }
  return names.length > 0 ? folder : path;
}
