import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import type { TreeEntry } from '../../core/file-tree.ts';
import { globMatcher } from '../../core/globs.ts';
import { formatBytes } from '../../core/limits.ts';
import { reachesInto, wholePathMatcher } from '../../core/matching/paths.ts';
import { toBytes, toText } from '../sandbox/byte-strings.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { SnapshotStore } from '../snapshots/store.ts';
import type { Entry, Tree } from '../snapshots/tree.ts';
import { Workspace } from '../snapshots/workspace.ts';
import type { Past } from './past.ts';
import { readingLimits, requireReadable } from './reading-limits.ts';

export type Submitted = Entry & { path: string };

/** A file's text, with no byte-order mark, or else the rest of a sentence that says why it has none. */
export type Source = { path: string } & ({ text: string; mode: number } | { problem: string; isLink?: true });

/** The graded workspace, read from its snapshot. Nothing that runs in a sandbox can change what this says. */
export class Submission {
  #tree: Promise<Tree> | undefined;

  constructor(
    private readonly store: SnapshotStore,
    private readonly loadTree: () => Promise<Tree>,
    private readonly ignore: string[],
    readonly past: Past,
  ) {}

  /** The workspace as it was before the work. */
  start(): Submission {
    return new Submission(this.store, () => this.store.readTree(this.past.snapshots.first), this.ignore, this.past);
  }

  /** Every file, folder and link, sorted by path. */
  all(): Promise<Submitted[]> {
    return this.#listed([]);
  }

  /** The entries with their content. */
  async copyOf(entries: readonly Submitted[]): Promise<TreeEntry[]> {
    const blobs = [...new Set(entries.flatMap((entry) => (entry.kind === 'folder' ? [] : entry.blob)))];
    const contents = await this.store.readBlobs(blobs);
    const byBlob = new Map(blobs.map((blob, index) => [blob, contents[index] as Buffer]));
    return entries.map((entry): TreeEntry => {
      const { path } = entry;
      if (entry.kind === 'folder') return { kind: 'folder', path, mode: entry.mode };
      const content = byBlob.get(entry.blob) as Buffer;
      return entry.kind === 'link'
        ? { kind: 'link', path, target: String(content) }
        : { kind: 'file', path, mode: entry.mode, content };
    });
  }

  /** The files, folders and links that match, sorted by path. */
  async entries(globs: readonly string[], exclude: readonly string[]): Promise<Submitted[]> {
    const matches = wholePathMatcher(globs);
    return (await this.#listed(exclude)).filter(({ path }) => matches(path));
  }

  /** The files that match, and each link that matches or that could lead to files that do. */
  async sources(globs: readonly string[], exclude: readonly string[]): Promise<Source[]> {
    const matches = wholePathMatcher(globs);
    const listed = await this.#listed(exclude);
    const links = listed
      .filter((entry) => entry.kind === 'link')
      .filter(({ path }) => globs.some((glob) => reachesInto(glob, path)));
    const targets = await this.store.readBlobs(links.map(({ blob }) => blob));
    const tree = await this.tree();
    const doors = new Set<Submitted>(
      links.filter(({ path }, index) => !leadsToFile(tree, path, String(targets[index]))),
    );
    return this.read(listed.filter((entry) => doors.has(entry) || (entry.kind !== 'folder' && matches(entry.path))));
  }

  /** Takes files and links. Throws an `InspectionError` for more than one check may read. */
  async read(entries: readonly Submitted[]): Promise<Source[]> {
    const files = entries
      .filter((entry) => entry.kind === 'file')
      .filter(({ size }) => size <= readingLimits.fileBytes);
    requireReadable(files);
    const contents = await this.store.readBlobs(files.map(({ blob }) => blob));
    const byBlob = new Map(files.map(({ blob }, index) => [blob, contents[index]]));
    return entries.map((entry): Source => {
      const { path } = entry;
      if (entry.kind !== 'file') return { path, problem: 'is a link', isLink: true };
      const content = byBlob.get(entry.blob);
      if (!content) return { path, problem: `is over the limit of ${formatBytes(readingLimits.fileBytes)}` };
      // UTF-16 with no byte-order mark is also valid UTF-8, with a NUL between its letters.
      if (!isUtf8(content) || content.includes(0)) return { path, problem: 'is not UTF-8 text' };
      return { path, text: new TextDecoder().decode(content), mode: entry.mode };
    });
  }

  /** Makes a sandbox's working directory equal the submission, but for ignored paths. */
  async restoreIn(sandbox: Sandbox): Promise<void> {
    const workspace = new Workspace(sandbox, this.store, { workdir: sandbox.spec.workdir, ignore: this.ignore });
    await workspace.restore(await this.tree());
  }

  private tree(): Promise<Tree> {
    this.#tree ??= this.loadTree();
    return this.#tree;
  }

  async #listed(exclude: readonly string[]): Promise<Submitted[]> {
    const isExcluded = globMatcher(exclude);
    return [...(await this.tree())]
      .map(([path, entry]) => ({ ...entry, path: toText(path) }))
      .filter(({ path }) => !/(^|\/)\.git\//.test(path) && !isExcluded(path))
      .sort((a, b) => (a.path < b.path ? -1 : 1));
  }
}

/** A `..` after a name is not believed, as that name may be a link too. */
function leadsToFile(tree: Tree, link: string, target: string): boolean {
  if (
    posix.isAbsolute(target) ||
    target
      .replace(/^(\.\.?\/)+/, '')
      .split('/')
      .includes('..')
  )
    return false;
  return tree.get(toBytes(posix.join(posix.dirname(link), target)))?.kind === 'file';
}
