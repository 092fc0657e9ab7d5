import { extract } from 'tar-stream';
import { limits } from '../../core/limits.ts';
import { SandboxBrokenError } from '../sandbox/backend.ts';
import { type ByteString, toText } from '../sandbox/byte-strings.ts';
import { ReplyTooLargeError } from '../sandbox/channel.ts';
import { transferDeadlineMs } from '../sandbox/connection.ts';
import type { Listed, Scope } from './listing.ts';
import { archiveScript, type Locked, presenceScript } from './shell-scripts.ts';
import { SnapshotTooLargeError } from './too-large.ts';

export interface FileBytes {
  kind: 'file' | 'link';
  /** A file's content, or a link's target. */
  bytes: Buffer;
}

const attempts = 5;
const headerBytesPerEntry = 12 * 1024;

/** Reads one batch of files and links. Those that a background process has removed since the listing are left out. */
export async function readFiles(
  { sandbox, workdir }: Scope,
  batch: readonly Listed[],
  lockedFolders: Locked,
): Promise<Map<ByteString, FileBytes>> {
  const unreadable = batch.filter(({ kind, mode }) => kind === 'file' && !(mode & 0o400));
  const locked = new Map([...lockedFolders, ...unreadable.map(({ path, mode }) => [path, mode] as const)]);
  const files = new Map<ByteString, FileBytes>();
  let wanted = batch.map(({ path }) => path);

  for (let attempt = 0; attempt < attempts; attempt++) {
    const maxBytes = limits.snapshotBytes + (wanted.length + 1) * headerBytesPerEntry;
    const archive = await sandbox
      .request({ script: archiveScript(workdir, wanted, locked), maxBytes, deadlineMs: transferDeadlineMs })
      .catch((error) => {
        throw error instanceof ReplyTooLargeError ? new SnapshotTooLargeError('bytes') : error;
      });
    const unpacked = await unpack(archive);
    for (const path of wanted) {
      const file = unpacked.get(`./${path}`) ?? unpacked.get(path);
      if (file) files.set(path, file);
    }

    const missing = wanted.filter((path) => !files.has(path));
    if (missing.length === 0) return files;
    const present = (await sandbox.request({ script: presenceScript(workdir, missing, lockedFolders) })).toString();
    wanted = missing.filter((_, index) => present[index] !== '0');
    if (wanted.length === 0) return files;
  }
  throw new SandboxBrokenError(`the sandbox's tar command cannot read ${toText(wanted[0] ?? '')} in the workspace`);
}

/** The whole entries of an archive, even one that breaks off, as BusyBox's does at a file that shrinks. */
function unpack(archive: Buffer): Promise<Map<ByteString, FileBytes>> {
  const files = new Map<ByteString, FileBytes>();
  const reader = extract({ filenameEncoding: 'latin1' } as Parameters<typeof extract>[0]);
  reader.on('entry', ({ name, type, linkname }, content, next) => {
    const chunks: Buffer[] = [];
    content.on('data', (chunk) => chunks.push(chunk as Buffer));
    content.on('end', () => {
      if (type === 'file') files.set(name, { kind: 'file', bytes: Buffer.concat(chunks) });
      if (type === 'symlink' && linkname) files.set(name, { kind: 'link', bytes: Buffer.from(linkname, 'latin1') });
      next();
    });
  });
  return new Promise((resolve) => {
    reader.on('error', () => resolve(files));
    reader.on('finish', () => resolve(files));
    reader.end(archive);
  });
}
