import { createInterface } from 'node:readline';
import type { ByteString } from '../sandbox/byte-strings.ts';
import { type GitProcess, startGit } from './git.ts';
import type { GitFiles } from './git-layout.ts';

/** One long-lived `git fast-import`, because starting a process would cost more than the rest of a snapshot. */
export class Importer {
  readonly #git: GitProcess;
  readonly #lines: AsyncIterator<string>;
  #running = true;

  /** Git appends a line to `packLog` for each pack that it completes. */
  constructor(folder: string, packLog: string) {
    this.#git = startGit(folder, ['fast-import', '--quiet', `--export-pack-edges=${packLog}`]);
    this.#lines = createInterface({ input: this.#git.child.stdout })[Symbol.asyncIterator]();
    void this.#git.ended.then(() => {
      this.#running = false;
    });
  }

  get running(): boolean {
    return this.#running;
  }

  /** Resolves once git has taken the bytes. If it has died instead, the commit that needs them fails. */
  addBlobs(blobs: readonly Uint8Array[]): Promise<void> {
    const { stdin } = this.#git.child;
    return new Promise((resolve) => {
      stdin.cork();
      for (const blob of blobs) {
        stdin.write(`blob\ndata ${blob.length}\n`);
        stdin.write(blob);
      }
      stdin.write('', () => resolve());
      stdin.uncork();
    });
  }

  /** Commits the changes and completes a pack. Author and date are fixed, so a repeat gives the same id. */
  async commit(parent: string | null, removed: readonly ByteString[], written: GitFiles): Promise<string> {
    const commands = [
      'blob\ndata 0',
      'commit refs/heads/snapshot\nmark :1\ncommitter Proctor <> 0 +0000\ndata 0',
      ...(parent ? [`from ${parent}`] : []),
      ...removed.map((path) => `D ${quoted(path)}`),
      ...[...written].map(([path, { gitMode, blob }]) => `M ${gitMode} ${blob} ${quoted(path)}`),
      // With the branch cleared there is no ref to write, and the next commit starts from its own parent.
      '\nreset refs/heads/snapshot\n\ncheckpoint\n\nget-mark :1\n',
    ];
    this.#git.child.stdin.write(commands.join('\n'), 'latin1');
    const line = await this.#lines.next();
    if (line.done) throw (await this.#git.ended) ?? new Error('the snapshot store was closed');
    return line.value;
  }

  async close(): Promise<void> {
    this.#git.child.stdin.end();
    await this.#git.ended;
  }
}

function quoted(path: ByteString): ByteString {
  return `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}
