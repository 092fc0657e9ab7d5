import { createHash } from 'node:crypto';
import type { TreeEntry } from '../../core/file-tree.ts';

/** Identifies a task by its name and its sorted entries. Stored runs refer to it, so the recipe must not change. */
export function digestOf(name: string, entries: readonly TreeEntry[]): string {
  return sha256(JSON.stringify([name, entries.map(identityOf)]));
}

function identityOf(entry: TreeEntry): unknown[] {
  switch (entry.kind) {
    case 'file':
      return [entry.kind, entry.path, entry.mode, sha256(entry.content)];
    case 'folder':
      return [entry.kind, entry.path];
    case 'link':
      return [entry.kind, entry.path, entry.target];
  }
}

function sha256(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex');
}
