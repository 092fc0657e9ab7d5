import { globMatcher } from '../../core/globs.ts';
import { toText } from '../sandbox/byte-strings.ts';
import type { SnapshotStore } from '../snapshots/store.ts';
import type { Tree } from '../snapshots/tree.ts';

export interface SubmittedFile {
  path: string;
  mode: number;
  size: number;
  blob: string;
}

/** The graded workspace, read from its snapshot. Nothing that runs in a sandbox can change what this says. */
export class Submission {
  constructor(
    private readonly store: SnapshotStore,
    private readonly tree: () => Promise<Tree>,
  ) {}

  /** The regular files that match, sorted by path. */
  async files(globs: readonly string[]): Promise<SubmittedFile[]> {
    const matches = globMatcher(globs);
    return [...(await this.tree())]
      .flatMap(([path, entry]) => (entry.kind === 'file' ? { ...entry, path: toText(path) } : []))
      .filter(({ path }) => matches(path))
      .sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  read(files: readonly SubmittedFile[]): Promise<Buffer[]> {
    return this.store.readBlobs(files.map(({ blob }) => blob));
  }
}
