import { randomBytes } from 'node:crypto';
import { closeSync, constants, openSync, rmSync, writeSync } from 'node:fs';
import { chmod, mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { Socket } from 'node:net';
import { join } from 'node:path';
import type { Shell } from './backend.ts';
import { hostCommand } from './host-command.ts';

export interface SandboxRecord {
  runId: string;
  /** Random, and the name of the sandbox's root folder, so it shows in the mount table of its processes alone. */
  token: string;
  cgroups: string[];
}

/** One bubblewrap sandbox's files on the host. Once the sandbox has started, nothing here reads inside its root. */
export class SandboxFolder {
  readonly path: string;
  /** The sandbox can use the FIFOs in here, but cannot add, replace or remove anything. */
  readonly control: string;
  /** Bubblewrap writes the pid of the sandbox's first process here, so a worker's death cannot lose it. */
  readonly infoFile: string;
  readonly #recordFile: string;

  constructor(path: string) {
    this.path = path;
    this.control = join(path, 'control');
    this.infoFile = join(path, 'info.json');
    this.#recordFile = join(path, 'sandbox.json');
  }

  /** Makes everything but the root, and gives the path where that belongs. */
  async create(record: SandboxRecord): Promise<string> {
    await mkdir(this.path, { recursive: true, mode: 0o700 });
    await writeFile(`${this.#recordFile}.new`, JSON.stringify(record));
    await rename(`${this.#recordFile}.new`, this.#recordFile);
    await mkdir(this.control);
    await chmod(this.control, 0o755);
    await hostCommand('mkfifo', ['-m', '666', join(this.control, 'listen')]);
    return join(this.path, record.token);
  }

  async root(): Promise<string | null> {
    const record = await this.readRecord();
    return record && join(this.path, record.token);
  }

  readRecord(): Promise<SandboxRecord | null> {
    return readJson<SandboxRecord>(this.#recordFile);
  }

  /** The pid of the sandbox's first process, if that pid is still that process. */
  async livePid(): Promise<number | null> {
    const [record, info] = await Promise.all([this.readRecord(), readJson<{ 'child-pid': number }>(this.infoFile)]);
    if (!record || !info) return null;
    const mounts = await readFile(`/proc/${info['child-pid']}/mountinfo`, 'utf8').catch(nullIfGone);
    return mounts?.includes(record.token) ? info['child-pid'] : null;
  }

  /** Asks the sandbox's first process for a shell on fresh FIFOs. Gives null when nothing listens. */
  async openShell(): Promise<Shell | null> {
    const listener = this.#openListener();
    if (listener === null) return null;
    try {
      const id = randomBytes(8).toString('hex');
      const fifo = (suffix: string): string => join(this.control, `${id}.${suffix}`);
      const fifos = ['in', 'out', 'err'].map(fifo);
      await hostCommand('mkfifo', ['-m', '666', ...fifos]);
      const open = (suffix: string, flags: number): number => openSync(fifo(suffix), flags | constants.O_NONBLOCK);
      const stdin = new Socket({ fd: open('in', constants.O_RDWR), readable: false });
      const stdout = new Socket({ fd: open('out', constants.O_RDONLY), writable: false });
      const stderr = new Socket({ fd: open('err', constants.O_RDONLY), writable: false });
      const close = (): void => {
        for (const stream of [stdin, stdout, stderr]) stream.destroy();
        for (const path of fifos) rmSync(path, { force: true });
      };
      try {
        writeSync(listener, `${id}\n`);
      } catch {
        // A shell that closes at once makes its user ask whether the sandbox is alive.
        close();
      }
      return { stdin, stdout, stderr, close };
    } finally {
      closeSync(listener);
    }
  }

  isListening(): boolean {
    const listener = this.#openListener();
    if (listener !== null) closeSync(listener);
    return listener !== null;
  }

  /** The system's tools follow no links and manage any depth. The record goes last, in case this is cut short. */
  async delete(signal: AbortSignal): Promise<void> {
    const script = 'rm -rf "$1" 2>/dev/null || { chmod -R u+rwx "$1"; rm -rf "$1"; } && rm -rf "$2"';
    const root = (await this.root()) ?? this.path;
    await hostCommand('sh', ['-c', script, 'sh', root, this.path], signal);
  }

  #openListener(): number | null {
    try {
      return openSync(join(this.control, 'listen'), constants.O_WRONLY | constants.O_NONBLOCK);
    } catch (error) {
      return nullIfGone(error);
    }
  }
}

async function readJson<T>(file: string): Promise<T | null> {
  const text = await readFile(file, 'utf8').catch(nullIfGone);
  return text?.trimEnd().endsWith('}') ? (JSON.parse(text) as T) : null;
}

/** For `catch`: these codes mean a missing file, a process that has ended, or a FIFO with no reader. */
export function nullIfGone(error: unknown): null {
  if (['ENOENT', 'ENOTDIR', 'ESRCH', 'EINVAL', 'ENXIO'].includes((error as NodeJS.ErrnoException).code ?? ''))
    return null;
  throw error;
}
