import { toBytes, toText } from '../sandbox/byte-strings.ts';
import { changedPaths } from '../snapshots/restore.ts';
import type { SnapshotStore } from '../snapshots/store.ts';
import type { Content, Entry } from '../snapshots/tree.ts';
import { readingLimits, requireReadable } from './reading-limits.ts';

/** The snapshots that led to a graded one. */
export class Past {
  constructor(
    private readonly store: SnapshotStore,
    readonly snapshots: { first: string; graded: string },
    /** Where the run's planner left the workspace, if it had one that gave a plan. */
    readonly planned: string | null,
  ) {}

  async includes(snapshot: string): Promise<boolean> {
    return (await this.store.ancestry(this.snapshots.graded)).includes(snapshot);
  }

  /** The snapshot before the first in which a file has so many bytes. What one turn does has no order. */
  async before(path: string, minBytes: number): Promise<string | null> {
    const { first, graded } = this.snapshots;
    for (const snapshot of await this.store.ancestry(graded, path)) {
      const entry = (await this.store.readTree(snapshot)).get(toBytes(path));
      if (entry?.kind === 'file' && entry.size >= minBytes)
        return (await this.store.ancestry(snapshot)).at(-2) ?? first;
    }
    return null;
  }

  /** What the graded work changed. */
  changed(): Promise<string[]> {
    return this.changedBy(this.snapshots.graded);
  }

  /** Each text file that the graded work added, changed or deleted, as far as the limits on reading allow. */
  async changedTexts(): Promise<{ path: string; before: string; after: string }[]> {
    const [start, graded] = [
      await this.store.readTree(this.snapshots.first),
      await this.store.readTree(this.snapshots.graded),
    ];
    const isReadable = (entry: Entry | undefined): entry is Entry & Content =>
      entry?.kind === 'file' && entry.size <= readingLimits.fileBytes;
    const files = (await this.changed()).flatMap((path) => {
      const [before, after] = [start.get(toBytes(path)), graded.get(toBytes(path))];
      const isSearched = isReadable(after) || (isReadable(before) && !after);
      return isSearched ? { path, versions: [before, after].map((entry) => (isReadable(entry) ? entry : null)) } : [];
    });
    const versions = files.flatMap((file) => file.versions).filter((version) => version !== null);
    requireReadable(versions);
    const contents = await this.store.readBlobs(versions.map(({ blob }) => blob));
    return files.flatMap(({ path, versions }) => {
      const [before = '', after = ''] = versions.map((version) => (version ? String(contents.shift()) : ''));
      return (after || before).includes('\0') ? [] : { path, before, after };
    });
  }

  /** The files and links that differ from those at the start, but for git's own. */
  async changedBy(snapshot: string): Promise<string[]> {
    const changed = changedPaths(await this.store.readTree(snapshot), await this.store.readTree(this.snapshots.first));
    return changed.map((path) => toText(path)).filter((path) => !/(^|\/)\.git\//.test(path));
  }
}
