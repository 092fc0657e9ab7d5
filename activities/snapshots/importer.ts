import { on } from 'node:events';
import type { ByteString } from '../sandbox/byte-strings.ts';
import { type GitProcess, startGit } from './git.ts';
import type { GitFiles } from './git-layout.ts';

/** One long-lived `git fast-import`, because starting a process would cost more than the rest of a snapshot. */
export class Importer {
  readonly #git: GitProcess;
  readonly #chunks: AsyncIterator<Buffer[]>;
  #unread: Buffer = Buffer.of();
  #answered: Promise<unknown> = Promise.resolve();
  #running = true;

  /** Git appends a line to `packLog` for each pack that it completes. */
  constructor(folder: string, packLog: string) {
    this.#git = startGit(folder, ['fast-import', '--quiet', `--export-pack-edges=${packLog}`]);
    this.#chunks = on(this.#git.child.stdout, 'data', { close: ['close'] });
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
    return this.#ask(commands.join('\n'), () => this.#line());
  }

  async readBlobs(blobs: readonly string[]): Promise<Buffer[]> {
    const contents = await this.#ask(blobs.map((blob) => `cat-blob ${blob}\n`).join(''), async () => {
      const read: (Buffer | undefined)[] = [];
      for (const _ of blobs) {
        const size = / blob (\d+)$/.exec(await this.#line())?.[1];
        read.push(size === undefined ? undefined : (await this.#take(Number(size) + 1)).subarray(0, -1));
      }
      return read;
    });
    return contents.map((content, index) => {
      if (!content) throw new Error(`the stored packs lack the blob ${blobs[index]}`);
      return content;
    });
  }

  async close(): Promise<void> {
    this.#git.child.stdin.end();
    await this.#git.ended;
  }

  /** Git answers in order, so each answer is read after those before it. */
  #ask<T>(commands: ByteString, read: () => Promise<T>): Promise<T> {
    this.#git.child.stdin.write(commands, 'latin1');
    const answer = this.#answered.then(read);
    this.#answered = answer.catch(() => {});
    return answer;
  }

  async #line(): Promise<string> {
    while (!this.#unread.includes('\n')) this.#unread = Buffer.concat([this.#unread, await this.#nextChunk()]);
    return (await this.#take(this.#unread.indexOf('\n') + 1)).toString().trimEnd();
  }

  async #take(count: number): Promise<Buffer> {
    const chunks = [this.#unread];
    for (let length = this.#unread.length; length < count; length += chunks.at(-1)?.length ?? 0)
      chunks.push(await this.#nextChunk());
    const bytes = chunks.length > 1 ? Buffer.concat(chunks) : this.#unread;
    this.#unread = bytes.subarray(count);
    return bytes.subarray(0, count);
  }

  async #nextChunk(): Promise<Buffer> {
    const { done, value } = await this.#chunks.next();
    if (!done) return value[0] as Buffer;
    // The start of a blob that broke off must not be taken for the next answer.
    this.#unread = Buffer.of();
    throw (await this.#git.ended) ?? new Error('the snapshot store was closed');
  }
}

function quoted(path: ByteString): ByteString {
  return `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}
