import { posix } from 'node:path';
import { isInnerPath, type TreeEntry } from '../../../core/file-tree.ts';
import { limits } from '../../../core/limits.ts';
import { quote, toText } from '../../sandbox/byte-strings.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { readEntries, storeEntries } from '../../snapshots/entries.ts';
import type { SnapshotStore } from '../../snapshots/store.ts';
import { SnapshotTooLargeError } from '../../snapshots/too-large.ts';

/** A CLI's record of its conversation, by path. */
export type SessionFiles = Map<string, Buffer>;

/** The files only grow, so in pieces each turn stores just its own lines. */
const pieceBytes = 64 * 1024;
const mostFiles = 1000;

export async function readSessionFiles(sandbox: Sandbox, folder: string): Promise<SessionFiles> {
  const script = `(cd ${quote(folder)} && find . -type f -name '*.jsonl' | head -n ${mostFiles}) 2>/dev/null; true`;
  const listing = toText((await sandbox.request({ script, maxBytes: mostFiles * 4096 })).toString('latin1'));
  const files: SessionFiles = new Map();
  let bytesLeft = limits.sessionFileBytes;
  for (const path of listing
    .split('\n')
    .map((line) => line.slice('./'.length))
    .filter(isInnerPath)) {
    const file = await sandbox.readFile(`${folder}/${path}`, bytesLeft);
    if (file.kind === 'too-large') throw new SnapshotTooLargeError('session');
    // The CLI may be in the middle of a line.
    const whole = file.kind === 'file' ? file.content.subarray(0, file.content.lastIndexOf('\n') + 1) : Buffer.alloc(0);
    if (whole.length > 0) files.set(path, whole);
    bytesLeft -= whole.length;
  }
  return files;
}

/** Gives the id of a snapshot in which each file is a folder of numbered pieces. */
export function saveSessionFiles(store: SnapshotStore, files: SessionFiles): Promise<string> {
  const pieces = [...files].flatMap(([path, whole]) =>
    [...piecesOf(whole)].map((content, index): TreeEntry => {
      return { kind: 'file', path: `${path}/${String(index).padStart(5, '0')}`, mode: 0o644, content };
    }),
  );
  return storeEntries(store, pieces);
}

/** Each ends with a line, so that an export's search for secrets meets none that is cut in two. */
function* piecesOf(content: Buffer): Generator<Buffer> {
  for (let start = 0; start < content.length; ) {
    const end = content.indexOf('\n', start + pieceBytes) + 1 || content.length;
    yield content.subarray(start, end);
    start = end;
  }
}

export async function loadSessionFiles(store: SnapshotStore, saved: string): Promise<TreeEntry[]> {
  const pieces = new Map<string, Uint8Array[]>();
  for (const entry of await readEntries(store, saved)) {
    const path = posix.dirname(entry.path);
    if (entry.kind === 'file') pieces.set(path, [...(pieces.get(path) ?? []), entry.content]);
  }
  return [...pieces].map(([path, parts]) => ({ kind: 'file', path, mode: 0o644, content: Buffer.concat(parts) }));
}
