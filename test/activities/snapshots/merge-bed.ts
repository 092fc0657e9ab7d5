import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { toBytes } from '../../../activities/sandbox/byte-strings.ts';
import { ancestorsOf } from '../../../activities/sandbox/paths.ts';
import { mergeSnapshots } from '../../../activities/snapshots/merge.ts';
import { SnapshotStore } from '../../../activities/snapshots/store.ts';
import { contentOf, type Tree, usualFolder } from '../../../activities/snapshots/tree.ts';
import type { Conflict } from '../../../core/harness/assignment.ts';

/** A text is a file of mode 644. The folders above a path are implied. */
export type Item = string | { text: string; mode: number } | { link: string } | { folder: number };
export type Files = Record<string, Item>;

export interface MergeBed {
  readonly store: SnapshotStore;
  commit(parent: string | null, files: Files): Promise<string>;
  /** The branches are named a, b and c, and each is a whole workspace. */
  merge(base: Files, ...branches: Files[]): Promise<{ files: Files; conflicts: Conflict[] }>;
}

export function textOf(item: Item | undefined): string | undefined {
  if (typeof item !== 'object') return item;
  return 'text' in item ? item.text : 'link' in item ? item.link : undefined;
}

/** One real store, with no sandbox, for all the tests of a file. */
export function useStore(): MergeBed {
  const folder = mkdtempSync(join(tmpdir(), 'proctor-merge-'));
  let store: SnapshotStore;
  beforeAll(async () => {
    store = await SnapshotStore.open(folder, []);
  });
  afterAll(async () => {
    await store.close();
    rmSync(folder, { recursive: true });
  });

  async function commit(parent: string | null, files: Files): Promise<string> {
    const tree: Tree = new Map();
    for (const [name, given] of Object.entries(files)) {
      const [path, bytes] = [toBytes(name), Buffer.from(textOf(given) ?? '', 'latin1')];
      const item = typeof given === 'string' ? { text: given, mode: 0o644 } : given;
      await store.addBlobs([bytes]);
      for (const above of ancestorsOf(path)) if (!tree.has(above)) tree.set(above, usualFolder);
      if ('folder' in item) tree.set(path, { kind: 'folder', mode: item.folder });
      else if ('link' in item) tree.set(path, { kind: 'link', ...contentOf(bytes) });
      else tree.set(path, { kind: 'file', mode: item.mode, ...contentOf(bytes) });
    }
    return store.writeTree(parent, tree);
  }

  async function filesOf(snapshot: string): Promise<Files> {
    const entries = [...(await store.readTree(snapshot))];
    const blobs = await store.readBlobs(entries.flatMap(([, entry]) => ('blob' in entry ? entry.blob : [])));
    const files: Files = {};
    for (const [path, entry] of entries) {
      const name = new TextDecoder('utf-8', { fatal: true }).decode(Buffer.from(path, 'latin1'));
      const text = 'blob' in entry ? (blobs.shift()?.toString('latin1') ?? '') : '';
      const isImplied = entries.some(([other]) => other.startsWith(`${path}/`));
      if (entry.kind === 'link') files[name] = { link: text };
      else if (entry.kind === 'file') files[name] = entry.mode === 0o644 ? text : { text, mode: entry.mode };
      else if (entry.mode !== 0o755 || !isImplied) files[name] = { folder: entry.mode };
    }
    return files;
  }

  return {
    get store() {
      return store;
    },
    commit,
    async merge(files, ...tips) {
      const base = await commit(null, files);
      const branches = tips.map(async (tip, index) => ({
        name: 'abc'.charAt(index),
        snapshot: await commit(base, tip),
      }));
      const { snapshot, conflicts } = await mergeSnapshots(store, base, await Promise.all(branches));
      return { files: await filesOf(snapshot), conflicts };
    },
  };
}
