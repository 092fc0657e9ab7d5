import type { Readable, Writable } from 'node:stream';

export interface SandboxSpec {
  /** Letters, digits, dots, dashes and underscores. */
  name: string;
  runId: string;
  /** An image id, or null on bubblewrap. */
  image: string | null;
  workdir: string;
  network: boolean;
  /** Null takes the value in `sandboxDefaults`. */
  cpus: number | null;
  memoryMb: number | null;
  env: Record<string, string>;
  /** Further absolute folders that exist and that the sandbox's user can write to. */
  folders: string[];
  /** Host paths that must not be visible, such as task sources. */
  hidden: string[];
}

export const sandboxDefaults = { cpus: 2, memoryMb: 4096, processes: 1024 } as const;

export interface Image {
  id: string;
  name: string;
  workdir: string | null;
}

/** The streams of one `sh` inside a sandbox. Its `stdout` closes when it ends. */
export interface Shell {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  close(): void;
}

/** A way to isolate processes. Sandboxes outlive the worker. An engine that does not answer is an `UnavailableError`. */
export interface Backend {
  readonly name: 'docker' | 'bubblewrap';
  /** Makes an image ready; a null reference means the default one. Gives null when the backend has no images. */
  prepareImage(reference: string | null): Promise<Image | null>;
  enforcesLimits(): Promise<boolean>;
  /** Replaces any sandbox of the same name. */
  create(spec: SandboxSpec): Promise<void>;
  connect(name: string): Promise<Shell>;
  isAlive(name: string): Promise<boolean>;
  /** Ends every process in the sandbox. Removing one that is already gone does nothing. */
  remove(name: string): Promise<void>;
  /** This installation's sandboxes, running or not. */
  list(): Promise<{ name: string; runId: string }[]>;
}

/** Sandbox names and job ids become file names and shell words. */
export function assertPlainName(name: string): void {
  if (!/^[\w.-]+$/.test(name) || /^\.+$/.test(name)) {
    throw new RangeError(`"${name}" cannot name a sandbox or a job; use letters, digits, dots, dashes and underscores`);
  }
}

/** The sandbox no longer exists or runs: something outside ended it. */
export class SandboxLostError extends Error {
  override readonly name: string = 'SandboxLostError';
}

/** The sandbox still runs but cannot be used, as when its tools were deleted or its processes exhausted. */
export class SandboxBrokenError extends Error {
  override readonly name: string = 'SandboxBrokenError';
}
