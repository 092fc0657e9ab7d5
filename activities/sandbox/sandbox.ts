import type { TreeEntry } from '../../core/file-tree.ts';
import type { Backend, SandboxSpec } from './backend.ts';
import type { Job, JobResult } from './job.ts';

export { SandboxBrokenError, SandboxLostError } from './backend.ts';
export { type Job, type JobResult, outputText } from './job.ts';

export type FileRead = { kind: 'file'; content: Buffer } | { kind: 'missing' } | { kind: 'too-large' };

export declare class Sandbox {
  readonly spec: SandboxSpec;
  static create(backend: Backend, spec: SandboxSpec): Promise<Sandbox>;
  static attach(backend: Backend, spec: SandboxSpec): Sandbox;
  run(job: Job): Promise<JobResult>;
  forget(jobIds: string[]): Promise<void>;
  upload(folder: string, entries: TreeEntry[]): Promise<void>;
  readFile(path: string, maxBytes: number): Promise<FileRead>;
  detach(): void;
}
