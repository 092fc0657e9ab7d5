import type { Conflict } from '../../core/harness/assignment.ts';
import { type ByteString, toText } from '../sandbox/byte-strings.ts';
import { ancestorsOf } from '../sandbox/paths.ts';
import type { SnapshotStore } from './store.ts';
import { contentOf, type Entry, type Tree, usualFolder } from './tree.ts';

export interface Branch {
  name: string;
  snapshot: string;
}

/** Tools rewrite these in every sandbox, and nobody could resolve them by hand, so the first version simply stands. */
const byProduct = /(^|\/)(\.git|__pycache__|\.pytest_cache)(\/|$)/;

/**
 * Merges branches that were all made from `base`, in order. Nothing is dropped: a conflict leaves markers in the file,
 * or the other version beside it. It works on whole trees, since git's own merge knows no modes or empty folders.
 */
export async function mergeSnapshots(
  store: SnapshotStore,
  base: string,
  branches: readonly Branch[],
): Promise<{ snapshot: string; conflicts: Conflict[] }> {
  const original = await store.readTree(base);
  const changedBy = new Map<ByteString, Set<string>>();
  const details = new Map<ByteString, Set<string>>();
  let snapshot = base;
  for (const { name, snapshot: tip } of branches) {
    const theirs = await store.readTree(tip);
    const merge = new Merge(store, await store.readTree(snapshot), name, (path, detail) => {
      addTo(details, path, detail);
      addTo(changedBy, path, name);
    });
    for (const path of new Set([...original.keys(), ...theirs.keys()])) {
      if (isSame(original.get(path), theirs.get(path))) continue;
      const earlier = [...(changedBy.get(path) ?? [])].filter((other) => other !== name);
      for (const changed of [...ancestorsOf(path), path]) addTo(changedBy, changed, name);
      await merge.take(path, original.get(path), theirs.get(path), earlier.join(' and '));
    }
    snapshot = await store.writeTree(snapshot, merge.finish(original));
  }
  const conflicts = [...details]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([path, all]) => ({
      path: toText(path),
      subtasks: [...(changedBy.get(path) ?? [])],
      detail: [...all].join('; '),
    }));
  return { snapshot, conflicts };
}

/** Brings one branch's changes into the work that is merged so far. */
class Merge {
  constructor(
    private readonly store: SnapshotStore,
    private readonly tree: Tree,
    private readonly branch: string,
    private readonly conflict: (path: ByteString, detail: string) => void,
  ) {}

  async take(path: ByteString, base: Entry | undefined, theirs: Entry | undefined, ourName: string): Promise<void> {
    const { tree } = this;
    const ours = tree.get(path);
    if (isSame(ours, base)) {
      if (theirs) tree.set(path, theirs);
      else tree.delete(path);
    } else if (isSame(ours, theirs) || byProduct.test(path) || (ours?.kind === 'folder' && theirs?.kind === 'folder')) {
      return;
    } else if (!ours || !theirs) {
      tree.set(path, ours ?? theirs ?? usualFolder);
      this.conflict(path, 'one deleted it, and the changed version is kept');
    } else if (theirs.kind === 'folder') {
      this.setAside(path, ours, 'merged');
      tree.set(path, theirs);
    } else if (!(await this.mergeFiles(path, base, ours, theirs, ourName))) {
      this.setAside(path, theirs, this.branch);
    }
  }

  /** One side may have deleted or replaced a folder that the other added to. */
  finish(original: Tree): Tree {
    const { tree } = this;
    for (const folder of new Set([...tree.keys()].flatMap(ancestorsOf))) {
      const entry = tree.get(folder);
      if (entry?.kind === 'folder') continue;
      if (entry) this.setAside(folder, entry, 'merged');
      const before = original.get(folder);
      tree.set(folder, before?.kind === 'folder' ? before : usualFolder);
    }
    return tree;
  }

  /** Says whether the two versions could be put in one file. */
  private async mergeFiles(
    path: ByteString,
    base: Entry | undefined,
    ours: Entry,
    theirs: Entry,
    ourName: string,
  ): Promise<boolean> {
    if (ours.kind !== 'file' || theirs.kind !== 'file') return false;
    const before = base?.kind === 'file' ? base : undefined;
    // Each permission that either side changed is changed.
    const baseMode = before?.mode ?? 0o644;
    const mode = baseMode ^ ((ours.mode ^ baseMode) | (theirs.mode ^ baseMode));
    if (ours.blob === before?.blob || theirs.blob === before?.blob || ours.blob === theirs.blob) {
      const { blob, size } = ours.blob === before?.blob ? theirs : ours;
      this.tree.set(path, { kind: 'file', mode, blob, size });
      return true;
    }
    const blobs = await this.store.readBlobs([ours, theirs, ...(before ? [before] : [])].map(({ blob }) => blob));
    const [first = Buffer.of(), second = Buffer.of(), common = Buffer.of()] = blobs;
    const merged = await this.store.mergeText([first, common, second], [ourName, 'before', this.branch]);
    if (!merged) return false;
    await this.store.addBlobs([merged.content]);
    this.tree.set(path, { kind: 'file', mode, ...contentOf(merged.content) });
    if (merged.hasConflicts) this.conflict(path, 'it holds conflict markers');
    return true;
  }

  private setAside(path: ByteString, entry: Entry, suffix: string): void {
    // A name has at most 255 bytes, and one that ends in half a character could not be typed.
    const cut = path.slice(0, path.lastIndexOf('/') + 201);
    const stem = cut === path ? path : cut.replace(/[\xc0-\xff][\x80-\xbf]*$/, '');
    let beside = `${stem}~${suffix}`;
    for (let count = 2; this.tree.has(beside); count += 1) beside = `${stem}~${suffix}-${count}`;
    this.tree.set(beside, entry);
    this.conflict(path, `the versions cannot be merged, and another is kept as ${JSON.stringify(toText(beside))}`);
  }
}

function addTo(sets: Map<ByteString, Set<string>>, path: ByteString, value: string): void {
  sets.set(path, (sets.get(path) ?? new Set<string>()).add(value));
}

function isSame(a: Entry | undefined, b: Entry | undefined): boolean {
  const identity = (entry?: Entry): string =>
    entry ? [entry.kind, 'mode' in entry && entry.mode, 'blob' in entry && entry.blob].join() : '';
  return identity(a) === identity(b);
}
