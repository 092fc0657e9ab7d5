import type { Readable, Writable } from 'node:stream';
import type { ImageNames } from '../../core/dockerfile.ts';
import type { TreeEntry } from '../../core/file-tree.ts';
import type { ServiceState } from '../../core/stack/outcome.ts';
import type { Stack } from './stack.ts';

export interface SandboxSpec {
  /** Letters, digits, dots, dashes and underscores. */
  name: string;
  runId: string;
  /** An image's id. Bubblewrap takes only that of a saved sandbox. */
  image: string | null;
  workdir: string;
  network: boolean;
  /** Null takes the value in `sandboxDefaults`. */
  cpus: number | null;
  memoryMb: number | null;
  env: Record<string, string>;
  /** Further absolute folders that exist and that every user can write to. */
  folders: string[];
  /** Host paths that must not be visible, such as task sources. */
  hidden: string[];
  /** Whom commands run as: a name, a uid or `uid:gid`. The default is the image's user. Each user has its own job ids. */
  user?: string | null;
  /** Leaves the owners of what the image has in the working directory, instead of giving it all to the user. */
  keepOwners?: boolean;
  /** Starts the image's entrypoint on `sh -c "sleep infinity"`, and waits for the image's health check. */
  runsEntrypoint?: boolean;
  /** Lets set-user-id programs work, for an image whose author has chosen what its users may do. */
  allowsSudo?: boolean;
  /** Services to start beside the sandbox, which is their `main`. It implies `runsEntrypoint`. */
  stack?: Stack;
  mounts?: Mount[];
}

/** A folder of the worker's that a sandbox sees read-only. Its content never changes, and every user can read it. */
export interface Mount {
  folder: string;
  /** Hexadecimal, and names the content. */
  key: string;
  target: string;
}

export const sandboxDefaults = { cpus: 2, memoryMb: 4096, processes: 1024 } as const;

export interface Image {
  id: string;
  name: string;
  workdir: string | null;
}

export interface Build {
  context: readonly TreeEntry[];
  /** A path in the context. The default is `Dockerfile`. */
  dockerfile?: string;
  args?: Record<string, string>;
  target?: string | null;
  platform?: string;
  /** What the Dockerfile's images stand for, in this build. */
  images?: ImageNames;
  /** Whether its commands have a network. By default they do. */
  network?: boolean;
  labels?: Record<string, string>;
  seconds: number;
}

/** How a build went, with the end of its log. */
export type Built = { log: string } & ({ image: Image } | { failure: string });

/** Ends the name of a sandbox that is only the owner of a submitted stack's images. */
export const imagesSuffix = '-images';

/** The name by which a sandbox reaches the service of a submitted stack that it is to call. */
export const stackHost = 'proctor-stack';

/**
 * Services that nobody has vouched for, as parts of a sandbox, with which they are removed. They have no way out. What
 * they bring on themselves is a failure or an `InputError`, and what the engine fails at by itself is thrown as usual.
 */
export interface SubmittedStack {
  /** Builds each content once for the sandbox, which need not exist. */
  build(build: Build, signal: AbortSignal): Promise<Built>;
  /** Starts nothing. `memoryMb` is the most for each service, and the sandbox joins the network of the one `called`. */
  create(stack: Stack, settings: { memoryMb: number; called: string | undefined }): Promise<void>;
  start(service: string): Promise<void>;
  stateOf(service: string): Promise<ServiceState>;
  /** The end of its log, and of its last health check if that failed. */
  outputOf(service: string): Promise<string>;
}

export interface TreeRequest {
  /** `main` is the sandbox itself. */
  service: string;
  /** Absolute. */
  path: string;
  maxBytes: number;
}

export interface ServiceCommand {
  command: string;
  /** The default is the service's own. */
  user?: string | null;
  seconds: number;
}

export interface CommandResult {
  /** Null if the command ran out of time, or its sidecar is not running. */
  exitCode: number | null;
  /** The end of its stdout and stderr. */
  output: string;
}

/** The streams of one `sh` inside a sandbox. Its `stdout` closes when it ends. */
export interface Shell {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  close(): void;
}

export interface OthersSandbox {
  worker: string;
  runId: string;
  remove(): Promise<void>;
}

/** A way to isolate processes. Sandboxes outlive the worker. An engine that does not answer is an `UnavailableError`. */
export interface Backend {
  readonly name: 'docker' | 'bubblewrap';
  /** The same backend, with other images standing in for these wherever one is prepared or built on. */
  substituting(images: ImageNames): Backend;
  /** Makes an image ready; a null reference means the default one. Gives null when the backend has no images. */
  prepareImage(reference: string | null, platform?: string): Promise<Image | null>;
  findImage(id: string): Promise<Image | null>;
  /** Builds each content once. A build that fails or takes too long is an `InputError`. */
  buildImage(build: Build): Promise<Image>;
  submittedStack(name: string, runId: string): SubmittedStack;
  /** Stops the sandbox, keeps its files as an image under a hexadecimal key, and removes it. */
  save(name: string, key: string): Promise<Image>;
  findSaved(key: string): Promise<Image | null>;
  /** Takes the name of one that was built or saved. Says whether it went, which it does not while it is in use. */
  removeImage(name: string): Promise<boolean>;
  enforcesLimits(): Promise<boolean>;
  /** All that its sandboxes share. */
  memoryMb(): Promise<number>;
  /** Where their files are kept, on the machine that runs them. */
  storageFolder(): Promise<string>;
  /** Replaces any sandbox of the same name. */
  create(spec: SandboxSpec): Promise<void>;
  /** The default user is the one that the sandbox was created for. */
  connect(name: string, user?: string | null): Promise<Shell>;
  setNetwork(name: string, on: boolean): Promise<void>;
  /** Unlike a job, the command runs each time that it is asked for, and has none of the spec's variables. */
  runInService(name: string, service: string, command: ServiceCommand): Promise<CommandResult>;
  /** Ends a service's processes and keeps its files. With `main` stopped, the sandbox is no longer alive. */
  stopService(name: string, service: string): Promise<void>;
  /** A file, link or folder, with paths relative to `/`, or null if it is absent. No tool of the sandbox is used. */
  readTree(name: string, request: TreeRequest): Promise<TreeEntry[] | null>;
  /** Whether something other than its limit of memory has ended or removed a sidecar. */
  hasLostService(name: string, service: string): Promise<boolean>;
  isAlive(name: string): Promise<boolean>;
  /** Ends every process in the sandbox. Removing one that is already gone does nothing. */
  remove(name: string): Promise<void>;
  /** This worker's sandboxes, running or not. */
  list(): Promise<{ name: string; runId: string }[]>;
  /** Those of the installation's other workers, as far as they can be reached from here. */
  listOthers(): Promise<OthersSandbox[]>;
}

/** Sandbox names and job ids become file names and shell words. */
export function assertPlainName(name: string): void {
  if (!/^[\w.-]+$/.test(name) || /^\.+$/.test(name)) {
    throw new RangeError(`"${name}" cannot name a sandbox or a job; use letters, digits, dots, dashes and underscores`);
  }
}

export function assertKey(key: string): void {
  if (!/^[0-9a-f]{1,64}$/.test(key)) throw new RangeError(`"${key}" is not a key of up to 64 hexadecimal digits`);
}

/** The sandbox no longer exists or runs: something outside ended it. */
export class SandboxLostError extends Error {
  override readonly name: string = 'SandboxLostError';
}

/** The sandbox still runs but cannot be used, as when its tools were deleted or its processes exhausted. */
export class SandboxBrokenError extends Error {
  override readonly name: string = 'SandboxBrokenError';
}
