import { randomBytes } from 'node:crypto';
import { SandboxBrokenError, type Shell } from './backend.ts';
import type { ByteString } from './byte-strings.ts';
import { framed } from './shell-scripts.ts';

export interface Request {
  script: ByteString;
  input?: Uint8Array;
  /** The most that the script may print. */
  maxBytes?: number;
}

export interface Reply {
  status: number;
  output: Buffer;
  errors: string;
}

export class ChannelClosedError extends Error {
  override readonly name: string = 'ChannelClosedError';
}

export class ReplyTooLargeError extends SandboxBrokenError {
  override readonly name: string = 'ReplyTooLargeError';
}

const defaultMaxBytes = 1024 * 1024;
const errorCharactersKept = 2000;
const statusDigits = 3;

/** Requests and replies over one held shell, one at a time. A reply ends with a random sentinel on both streams. */
export class Channel {
  readonly #shell: Shell;
  #exchange: Exchange | undefined;
  #partialLine = '';
  #closed = false;

  /** `onAnnouncement` hears the id of each job that was started through this channel, when it ends. */
  constructor(shell: Shell, onAnnouncement: (jobId: string) => void) {
    this.#shell = shell;
    shell.stdout.on('data', (chunk: Buffer) => this.#exchange?.hearOutput(chunk));
    shell.stderr.on('data', (chunk: Buffer) => {
      const lines = (this.#partialLine + chunk.toString()).split('\n');
      this.#partialLine = lines.pop()?.slice(-errorCharactersKept) ?? '';
      for (const line of lines) {
        const jobId = /announce (\S+)$/.exec(line)?.[1];
        if (jobId) onAnnouncement(jobId);
        else this.#exchange?.hearErrorLine(line);
      }
    });
    shell.stdout.on('close', () => this.close());
    for (const stream of [shell.stdin, shell.stdout, shell.stderr]) stream.on('error', () => this.close());
  }

  get closed(): boolean {
    return this.#closed;
  }

  async request(request: Request): Promise<Reply> {
    if (this.#closed) throw new ChannelClosedError('its shell ended');
    try {
      return await new Promise((resolve, reject) => {
        this.#exchange = new Exchange(this.#shell, request, resolve, reject);
      });
    } catch (error) {
      this.close();
      throw error;
    } finally {
      this.#exchange = undefined;
    }
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#shell.close();
    this.#exchange?.abandon();
  }
}

class Exchange {
  readonly #sentinel = randomBytes(12).toString('hex');
  readonly #chunks: Buffer[] = [];
  #bytes = 0;
  /** The last bytes of output, because the sentinel may be split between chunks. */
  #ending = '';
  #errors = '';
  #errorsEnded = false;

  constructor(
    private readonly shell: Shell,
    private readonly request: Request,
    private readonly resolve: (reply: Reply) => void,
    private readonly reject: (error: Error) => void,
  ) {
    shell.stdin.write(framed(request.script, this.#sentinel, request.input?.length), 'latin1');
  }

  hearOutput(chunk: Buffer): void {
    const endingBytes = this.#sentinel.length + statusDigits;
    const { maxBytes = defaultMaxBytes } = this.request;
    this.#chunks.push(chunk);
    this.#bytes += chunk.length;
    this.#ending = (this.#ending + chunk.subarray(-endingBytes).toString('latin1')).slice(-endingBytes);
    if (this.#bytes <= maxBytes + endingBytes) this.#settleIfComplete();
    else this.reject(new ReplyTooLargeError(`the sandbox sent more than the ${maxBytes} bytes that were asked for`));
  }

  hearErrorLine(line: string): void {
    if (line.endsWith(`ready ${this.#sentinel}`)) {
      this.shell.stdin.write(this.request.input ?? '');
    } else if (line.endsWith(`done ${this.#sentinel}`)) {
      this.#errorsEnded = true;
      this.#settleIfComplete();
    } else {
      this.#errors = `${this.#errors}\n${line}`.slice(-errorCharactersKept);
    }
  }

  /** An engine that cannot start the shell says why on stdout. */
  abandon(): void {
    const lastWords = this.#errors.trim() || this.#chunks[0]?.toString('utf8', 0, errorCharactersKept).trim();
    this.reject(new ChannelClosedError(lastWords ? `its shell ended: ${lastWords}` : 'its shell ended'));
  }

  #settleIfComplete(): void {
    const status = this.#ending.slice(this.#sentinel.length);
    if (!this.#errorsEnded || !this.#ending.startsWith(this.#sentinel) || status.length < statusDigits) return;
    const output = Buffer.concat(this.#chunks, this.#bytes - this.#ending.length);
    this.resolve({ status: Number(status), output, errors: this.#errors.trim() });
  }
}
