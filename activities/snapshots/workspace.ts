import { globMatcher } from '../../core/globs.ts';
import { type ByteString, toText } from '../sandbox/byte-strings.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { type Scan, scan } from './capture.ts';
import { scanEdits } from './edits.ts';
import { requestRecords, type Scope } from './listing.ts';
import { restoreTree } from './restore.ts';
import type { SnapshotStore } from './store.ts';
import type { Tree } from './tree.ts';

/** A sandbox's working directory, as snapshots see it. Keep one for as long as the sandbox: it reads only changes. */
export class Workspace {
  readonly #scope: Scope;
  readonly #store: SnapshotStore;
  #last: (Scan & { snapshot: string }) | undefined;

  constructor(sandbox: Sandbox, store: SnapshotStore, { workdir, ignore }: { workdir: string; ignore: string[] }) {
    this.#scope = { sandbox, workdir, ignore, isIgnored: pathMatcher(ignore) };
    this.#store = store;
  }

  /** Gives the id of a snapshot of the workspace, which is `parent` itself if that holds the same. */
  async capture(parent: string | null): Promise<string> {
    const [scope, store, last] = [this.#scope, this.#store, this.#last];
    // A failure may mean that the store lost blobs, so only a success leaves readings to rely on.
    this.#last = undefined;
    const records = await requestRecords(scope);
    const edits = last?.snapshot === parent && (await scanEdits(scope, store, last, records));
    if (edits) {
      this.#last = { ...last, snapshot: await store.editTree(last.snapshot, edits) };
    } else {
      const { tree, ...scanned } = await scan(scope, store, last?.readings ?? new Map(), records);
      this.#last = { ...scanned, snapshot: await store.writeTree(parent, tree) };
    }
    return this.#last.snapshot;
  }

  /** Makes the workspace equal a snapshot or a tree, but for ignored paths. */
  async restore(to: string | Tree): Promise<void> {
    await restoreTree(this.#scope, this.#store, typeof to === 'string' ? await this.#store.readTree(to) : to);
  }
}

export function pathMatcher(globs: readonly string[]): (path: ByteString) => boolean {
  const matches = globMatcher(globs);
  return (path) => matches(toText(path));
}
