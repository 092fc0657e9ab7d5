import { pathBatchesOf } from './batches.ts';
import { type ByteString, quote, quotePaths } from './byte-strings.ts';
import { type Connection, transferDeadlineMs } from './connection.ts';
import { type ArchiveEntry, tarArchive } from './tar-archive.ts';

/** Changes what is below one folder of a sandbox. Call `makeFolders` first, so that nothing goes through a link. */
export class FolderWriter {
  readonly #connection: Pick<Connection, 'request'>;
  readonly #folder: string;
  /** One time for every file, and not in the future of an engine whose clock is a little behind. */
  readonly #modified = new Date(Date.now() - 1000);

  constructor(connection: Pick<Connection, 'request'>, folder: string) {
    this.#connection = connection;
    this.#folder = folder;
  }

  /** Makes each path a real folder that its owner can change. Every parent must be among the paths. */
  makeFolders(paths: readonly ByteString[]): Promise<void> {
    return this.#forBatches(paths.toSorted(), (words) => `make_folders ${words}`);
  }

  remove(paths: readonly ByteString[]): Promise<void> {
    return this.#forBatches(paths, (words) => `remove_paths ${words}`);
  }

  removeFoldersIfEmpty(paths: readonly ByteString[]): Promise<void> {
    return this.#forBatches(paths.toSorted().reverse(), (words) => `{ rmdir ${words} 2>/dev/null || true; }`);
  }

  /** Writes one batch of files and links over whatever is at their paths. */
  write(entries: readonly ArchiveEntry[]): Promise<void> {
    const script = `remove_paths ${quotePaths(entries.map(({ path }) => path))} && TAR_OPTIONS= tar -xpof -`;
    return this.#run(script, tarArchive(entries, this.#modified));
  }

  /** Goes from children to parents, since a mode may lock a folder. */
  async setFolderModes(modes: ReadonlyMap<ByteString, number>): Promise<void> {
    const runs: { mode: number; paths: ByteString[] }[] = [];
    for (const [path, mode] of [...modes].sort(([left], [right]) => (left < right ? 1 : -1))) {
      if (runs.at(-1)?.mode === mode) runs.at(-1)?.paths.push(path);
      else runs.push({ mode, paths: [path] });
    }
    for (const { mode, paths } of runs) await this.#forBatches(paths, (words) => `chmod ${exactMode(mode)} ${words}`);
  }

  async #forBatches(paths: readonly ByteString[], scriptFor: (words: ByteString) => ByteString): Promise<void> {
    for (const batch of pathBatchesOf(paths)) await this.#run(scriptFor(quotePaths(batch)));
  }

  async #run(script: ByteString, input?: Uint8Array): Promise<void> {
    await this.#connection.request({
      script: `(enter ${quote(this.#folder)} || exit; [ -w . ] || chmod u+w . 2>/dev/null; ${script})`,
      input,
      deadlineMs: transferDeadlineMs,
    });
  }
}

/** GNU chmod leaves a folder's set-id bits alone unless the mode has five digits. */
export function exactMode(mode: number): string {
  return (mode & 0o7777).toString(8).padStart(5, '0');
}
