import type { Sandbox } from '../sandbox/sandbox.ts';
import type { SnapshotStore } from './store.ts';

export declare class SnapshotTooLargeError extends Error {}

export declare class Workspace {
  constructor(sandbox: Sandbox, store: SnapshotStore, options: { workdir: string; ignore: string[] });
  capture(parent: string | null): Promise<string>;
  restore(snapshot: string, options?: { protect: { globs: string[]; from: string } }): Promise<void>;
}
