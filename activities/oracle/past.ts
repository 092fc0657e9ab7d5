import { toBytes, toText } from '../sandbox/byte-strings.ts';
import { changedPaths } from '../snapshots/restore.ts';
import type { SnapshotStore } from '../snapshots/store.ts';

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

  /** The files and links that differ from those at the start, but for git's own. */
  async changedBy(snapshot: string): Promise<string[]> {
    const changed = changedPaths(await this.store.readTree(snapshot), await this.store.readTree(this.snapshots.first));
    return changed.map((path) => toText(path)).filter((path) => !/(^|\/)\.git\//.test(path));
  }
}
