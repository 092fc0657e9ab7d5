import { posix } from 'node:path';
import type { TreeEntry } from '../../core/file-tree.ts';
import { withDeadline } from '../awake-clock.ts';
import { assertPlainName, type Backend, type SandboxSpec } from './backend.ts';
import { quote } from './byte-strings.ts';
import { Connection, type TimedRequest, transferDeadlineMs } from './connection.ts';
import { FolderWriter } from './folder-writer.ts';
import type { Job, JobResult } from './job.ts';
import { runJob } from './run-job.ts';
import { upload } from './upload.ts';

export { SandboxBrokenError, SandboxLostError } from './backend.ts';
export { type Job, type JobResult, outputText } from './job.ts';

export type FileRead = { kind: 'file'; content: Buffer } | { kind: 'missing' } | { kind: 'too-large' };

/** One sandbox on any backend. It holds no state that a restart of the worker would lose. */
export class Sandbox {
  readonly spec: SandboxSpec;
  readonly #connection: Connection;

  private constructor(backend: Backend, spec: SandboxSpec) {
    this.spec = spec;
    this.#connection = new Connection(backend, spec.name, spec.user);
  }

  static async create(backend: Backend, spec: SandboxSpec): Promise<Sandbox> {
    await backend.create(spec);
    const sandbox = new Sandbox(backend, spec);
    try {
      await sandbox.request({ script: `prepare_sandbox ${[spec.workdir, ...spec.folders].map(quote).join(' ')}` });
    } catch (error) {
      sandbox.detach();
      throw error;
    }
    return sandbox;
  }

  /** A sandbox that already exists, as `spec.user`, who need not be the one it was created for. Nothing is checked until it is first used. */
  static attach(backend: Backend, spec: SandboxSpec): Sandbox {
    return new Sandbox(backend, spec);
  }

  /** Runs a command in the working directory. An id that any worker has started is only awaited or collected. */
  run(job: Job): Promise<JobResult> {
    const untilAborted = { ms: Number.POSITIVE_INFINITY, what: `job ${job.id}`, signal: job.signal };
    return withDeadline(untilAborted, () => runJob(this.#connection, this.spec, job));
  }

  async hasStarted(jobId: string): Promise<boolean> {
    assertPlainName(jobId);
    return (await this.request({ script: `has_started ${jobId}` })).length > 0;
  }

  /** Drops the results of jobs that have ended, after which their ids are new again. */
  async forget(jobIds: string[]): Promise<void> {
    jobIds.forEach(assertPlainName);
    if (jobIds.length > 0) await this.request({ script: `forget_jobs ${jobIds.join(' ')}` });
  }

  /** Writes entries in order. Each replaces whatever is at its path, and none is written through a link below `folder`. */
  upload(folder: string, entries: readonly TreeEntry[]): Promise<void> {
    return upload(new FolderWriter(this, folder), entries);
  }

  async empty(folder: string): Promise<void> {
    const script = `(enter ${quote(folder)} && remove_paths ./* ./.[!.]* ./..?*)`;
    await this.request({ script, deadlineMs: transferDeadlineMs });
  }

  /** A relative path starts at the working directory. Anything but a readable regular file is `missing`. */
  async readFile(path: string, maxBytes: number): Promise<FileRead> {
    const absolute = posix.isAbsolute(path) ? path : `${this.spec.workdir}/${path}`;
    const reply = await this.request({
      script: `read_file ${quote(absolute)} ${maxBytes + 1}`,
      maxBytes: maxBytes + 2,
      deadlineMs: transferDeadlineMs,
    });
    if (reply.length === 0) return { kind: 'missing' };
    const content = reply.subarray(1);
    return content.length > maxBytes ? { kind: 'too-large' } : { kind: 'file', content };
  }

  /** Runs one of Proctor's own scripts in the held shell. It must be safe to repeat. */
  request(request: TimedRequest): Promise<Buffer> {
    return this.#connection.request(request);
  }

  /** Lets go of the held shell. The sandbox and its jobs keep running. */
  detach(): void {
    this.#connection.close();
  }
}
