import { closeSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { limits } from '../../core/limits.ts';
import { createRepository, git, gitHead } from './git.ts';
import { type GitFiles, ordinaryFolder, toGitFiles, toTree } from './git-layout.ts';
import { Importer } from './importer.ts';
import { type MergedText, mergeText, type Three } from './merge-text.ts';
import type { Tree } from './tree.ts';

export interface PackFile {
  name: string;
  content: Buffer;
}

const packLog = 'pack-log';

/** One run's snapshots, as commits in a bare git repository. It is only a cache of the packs that were saved. */
export class SnapshotStore {
  readonly #folder: string;
  readonly #saved: Set<string>;
  readonly #unsaved = new Set<string>();
  /** Read from where the last read stopped. Listing the folder instead would cost more with every turn. */
  readonly #packLog: number;
  #importer: Importer | undefined;
  /** The newest snapshot of each session that is at work, oldest first. */
  readonly #latest = new Map<string, GitFiles>();
  /** Grading compares with it. */
  #first: { snapshot: string; files: GitFiles } | undefined;
  #closed = false;

  private constructor(folder: string, saved: Set<string>) {
    this.#folder = folder;
    this.#saved = saved;
    this.#packLog = openSync(join(folder, packLog), 'a+');
  }

  /** Wipes `folder` and fills it with the stored packs. */
  static async open(folder: string, stored: AsyncIterable<PackFile> | Iterable<PackFile>): Promise<SnapshotStore> {
    await createRepository(folder);
    const saved = new Set<string>();
    for await (const { name, content } of stored) {
      if (!/^pack-[0-9a-f]{40}\.(pack|idx)$/.test(name)) throw new RangeError(`"${name}" is not the name of a pack`);
      await writeFile(join(folder, 'objects/pack', name), content);
      saved.add(name);
    }
    return new SnapshotStore(resolve(folder), saved);
  }

  /** Every pack and index not yet marked as saved. Later snapshots may need any of them. */
  async unsaved(): Promise<PackFile[]> {
    this.#assertOpen();
    this.#notePacks(readFileSync(this.#packLog, 'latin1').match(/pack-[0-9a-f]{40}/g) ?? []);
    return Promise.all(
      [...this.#unsaved].map(async (name) => ({
        name,
        content: await readFile(join(this.#folder, 'objects/pack', name)),
      })),
    );
  }

  markSaved(files: readonly Pick<PackFile, 'name'>[]): void {
    for (const { name } of files) {
      this.#saved.add(name);
      this.#unsaved.delete(name);
    }
  }

  /** A patch of the ordinary files that `git apply` takes. With `asBinary`, even text is encoded as git's binary data. */
  async diff(from: string, to: string, asBinary = false): Promise<Buffer> {
    const settings = asBinary ? ['-c', 'diff.default.binary=true'] : [];
    const options = ['-r', '--patch', '--binary', '--no-renames', `--relative=${ordinaryFolder}`];
    return git(this.#folder, [...settings, 'diff-tree', ...options, checked(from), checked(to)]);
  }

  /** For a reader: a list of the changed files, and then as much of the patch as fits in `maxBytes`. */
  async preview(from: string, to: string, maxBytes: number): Promise<string> {
    const options = ['-r', '--stat=120', '--stat-count=60', '--patch', `--relative=${ordinaryFolder}`];
    return (await gitHead(this.#folder, ['diff-tree', ...options, checked(from), checked(to)], maxBytes)).toString();
  }

  /** The start of a patch that has no binary data. With `path`, it is of that file only. */
  async patchHead(from: string, to: string, maxBytes: number, path?: string): Promise<Buffer> {
    const options = ['-r', '--patch', '--no-renames', `--relative=${ordinaryFolder}`];
    return gitHead(this.#folder, ['diff-tree', ...options, checked(from), checked(to), ...only(path)], maxBytes);
  }

  /** The ordinary files that differ. A binary one has no lines. */
  async countLines(from: string, to: string): Promise<{ path: string; added: number; removed: number }[]> {
    const options = ['-r', '-z', '--numstat', '--no-renames', `--relative=${ordinaryFolder}`];
    const listing = await git(this.#folder, ['diff-tree', ...options, checked(from), checked(to)]);
    return [...listing.toString().matchAll(/(\d+|-)\t(\d+|-)\t([^\0]*)\0/g)].map(([, added, removed, path = '']) => ({
      path,
      added: Number(added) || 0,
      removed: Number(removed) || 0,
    }));
  }

  /** A snapshot and those before it, oldest first. With `path`, only those in which that file changed. */
  async ancestry(snapshot: string, path?: string): Promise<string[]> {
    const listing = await git(this.#folder, ['rev-list', '--reverse', checked(snapshot), ...only(path)]);
    return listing.toString().match(/\w+/g) ?? [];
  }

  mergeText(versions: Three<Buffer>, labels: Three<string>): Promise<MergedText | null> {
    return mergeText(this.#folder, versions, labels);
  }

  async readTree(snapshot: string): Promise<Tree> {
    return toTree(await this.#filesOf(snapshot));
  }

  /** Commits a tree whose blobs were added. Gives `parent` itself if that holds the same. */
  async writeTree(parent: string | null, tree: Tree): Promise<string> {
    const before: GitFiles = parent === null ? new Map() : await this.#filesOf(parent);
    const files = toGitFiles(tree);
    const removed = [...before.keys()].filter((path) => !files.has(path));
    return this.#commit(parent, files, removed, differing(files, before));
  }

  /** The same, for a tree that differs from `parent` only in what the `edited` files hold. */
  async editTree(parent: string, edited: Tree): Promise<string> {
    const before = await this.#filesOf(parent);
    const written = differing(toGitFiles(edited), before);
    if (written.size === 0) return parent;
    const files = new Map(before);
    for (const [path, file] of written) files.set(path, file);
    return this.#commit(parent, files, [], written);
  }

  addBlobs(blobs: readonly Uint8Array[]): Promise<void> {
    return this.#runningImporter().addBlobs(blobs);
  }

  async readBlobs(blobs: readonly string[]): Promise<Buffer[]> {
    return blobs.length > 0 ? this.#runningImporter().readBlobs(blobs) : [];
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    closeSync(this.#packLog);
    await this.#importer?.close();
  }

  async #commit(parent: string | null, files: GitFiles, removed: string[], written: GitFiles): Promise<string> {
    const isUnchanged = parent !== null && removed.length === 0 && written.size === 0;
    const snapshot = isUnchanged ? parent : await this.#runningImporter().commit(parent, removed, written);
    if (parent === null) this.#first ??= { snapshot, files };
    else this.#latest.delete(parent);
    this.#latest.set(snapshot, files);
    for (const stale of [...this.#latest.keys()].slice(0, -limits.waveSessions)) this.#latest.delete(stale);
    return snapshot;
  }

  async #filesOf(snapshot: string): Promise<GitFiles> {
    const known = snapshot === this.#first?.snapshot ? this.#first.files : this.#latest.get(snapshot);
    if (known) return known;
    const listing = await git(this.#folder, ['ls-tree', '-r', '-z', '--long', checked(snapshot)]);
    const records = listing.toString('latin1').matchAll(/(\d+) blob (\w+) +(\w+)\t([^\0]*)\0/g);
    return new Map(
      [...records].map(([, gitMode = '', blob = '', size, path = '']) => [path, { gitMode, blob, size: Number(size) }]),
    );
  }

  #runningImporter(): Importer {
    this.#assertOpen();
    if (this.#importer?.running) return this.#importer;
    // An importer that was killed may have completed a pack without logging it.
    const indexes = readdirSync(join(this.#folder, 'objects/pack')).filter((name) => /^pack-.*\.idx$/.test(name));
    this.#notePacks(indexes.map((name) => name.replace('.idx', '')));
    this.#importer = new Importer(this.#folder, packLog);
    return this.#importer;
  }

  #notePacks(packs: readonly string[]): void {
    for (const name of packs.flatMap((pack) => [`${pack}.pack`, `${pack}.idx`])) {
      if (!this.#saved.has(name)) this.#unsaved.add(name);
    }
  }

  #assertOpen(): void {
    if (this.#closed) throw new Error('the snapshot store was closed');
  }
}

function differing(files: GitFiles, before: GitFiles): GitFiles {
  const written: GitFiles = new Map();
  for (const [path, file] of files) {
    const old = before.get(path);
    if (old?.blob !== file.blob || old.gitMode !== file.gitMode) written.set(path, file);
  }
  return written;
}

function only(path: string | undefined): string[] {
  return path === undefined ? ['--'] : ['--', `:(literal)${ordinaryFolder}${path}`];
}

function checked(snapshot: string): string {
  if (!/^[0-9a-f]{40}$/.test(snapshot)) throw new RangeError(`"${snapshot}" is not the id of a snapshot`);
  return snapshot;
}
