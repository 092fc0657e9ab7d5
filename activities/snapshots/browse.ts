import { NotFoundError } from '../../core/errors.ts';
import { limits } from '../../core/limits.ts';
import { quote } from '../../core/parse.ts';
import type { Changes, Span, WorkspaceFile } from '../../core/run-files.ts';
import { toText } from '../sandbox/byte-strings.ts';
import type { SnapshotStore } from './store.ts';

/** Snapshots as a person reads them. */

export async function readChanges(store: SnapshotStore, { first, last }: Span, path?: string): Promise<Changes> {
  const files = await store.countLines(first, last);
  const head = await store.patchHead(first, last, limits.changesShownBytes + 1, path);
  const end = head.length > limits.changesShownBytes ? head.lastIndexOf('\ndiff --git ') + 1 : head.length;
  return {
    files: files.filter((file) => path === undefined || file.path === path),
    patch: head.toString('utf8', 0, end),
  };
}

/** Without what is in `.git` folders, as in a diff. */
export async function listFiles(store: SnapshotStore, snapshot: string): Promise<WorkspaceFile[]> {
  return [...(await store.readTree(snapshot))].flatMap(([path, entry]) =>
    entry.kind === 'folder' || /(^|\/)\.git\//i.test(path)
      ? []
      : { path: toText(path), kind: entry.kind, bytes: entry.size },
  );
}

/** Of a link, it is the target's name: nothing is ever followed. */
export async function readFile(store: SnapshotStore, snapshot: string, path: string): Promise<Buffer> {
  const [, entry] = [...(await store.readTree(snapshot))].find(([name]) => toText(name) === path) ?? [];
  const [content] = entry && entry.kind !== 'folder' ? await store.readBlobs([entry.blob]) : [];
  if (!content) throw new NotFoundError(`the workspace has no file ${quote(path)}`);
  return content;
}
