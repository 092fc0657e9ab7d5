import { createHash } from 'node:crypto';
import type { ByteString } from '../sandbox/byte-strings.ts';

export interface Content {
  /** Git's id for the bytes of a file, or for the target of a link. */
  blob: string;
  size: number;
}

export type Entry =
  | { kind: 'folder'; mode: number }
  | ({ kind: 'link' } & Content)
  /** Hard links to one file share a `group`, which is the first of their paths. */
  | ({ kind: 'file'; mode: number; group?: ByteString } & Content);

/** A workspace's entries by relative path. Every entry's parent is a folder in it. */
export type Tree = Map<ByteString, Entry>;

export const usualFolder: Entry = { kind: 'folder', mode: 0o755 };

export function contentOf(bytes: Uint8Array): Content {
  return { blob: createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex'), size: bytes.length };
}
