import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { totalmem } from 'node:os';
import { posix, resolve } from 'node:path';
import { mainService } from '../../core/compose/harbor.ts';
import { InputError, messageOf, UnavailableError } from '../../core/errors.ts';
import type { TreeEntry } from '../../core/file-tree.ts';
import {
  assertPlainName,
  type Backend,
  type CommandResult,
  type Image,
  SandboxLostError,
  type SandboxSpec,
  type Shell,
  type TreeRequest,
} from './backend.ts';
import { nullIfGone, SandboxFolder } from './bubblewrap-folder.ts';
import { findIsolation } from './bubblewrap-isolation.ts';
import { findToolchains, isSystemPath, mountArguments } from './bubblewrap-mounts.ts';
import { attempt, type Host, launch, stop, until } from './bubblewrap-process.ts';
import { copyRoot, makeRoot } from './bubblewrap-root.ts';
import { SavedRoots } from './bubblewrap-saved.ts';
import { readRoot } from './bubblewrap-tree.ts';
import { cgroupFolders, coversEveryLimit, createCgroups, findCgroupParents, removeCgroup } from './cgroups.ts';

export interface BubblewrapOptions {
  /** The path of the program. */
  bwrap: string;
  /** Where this installation's sandboxes live on the host. */
  folder: string;
  /** Host paths that no sandbox may see. */
  hidden: string[];
}

/** A saved sandbox may hold gigabytes of dependencies. */
const copyDeadlineMs = 30 * 60_000;

export function bubblewrapBackend(options: BubblewrapOptions): Backend {
  return new BubblewrapBackend(options);
}

/** Why bubblewrap cannot work here, or null when it can. */
export async function probeBubblewrap(bwrap: string): Promise<string | null> {
  if (process.platform !== 'linux') return 'bubblewrap runs only on Linux; use Docker';
  return examineHost(bwrap).then(() => null, messageOf);
}

async function examineHost(bwrap: string): Promise<Host> {
  const toolchains = await findToolchains();
  return { bwrap, toolchains, isolation: await findIsolation(bwrap, toolchains) };
}

class BubblewrapBackend implements Backend {
  readonly name = 'bubblewrap';
  readonly #options: BubblewrapOptions;
  readonly #saved: SavedRoots;
  #host: Host | undefined;

  constructor(options: BubblewrapOptions) {
    this.#options = options;
    this.#saved = new SavedRoots(`${resolve(options.folder)}-saved`);
  }

  async prepareImage(reference: string | null): Promise<null> {
    if (reference === null) return null;
    throw new InputError(`the task needs the image ${reference}, and bubblewrap runs no images; use Docker`);
  }

  async findImage(id: string): Promise<Image | null> {
    return this.#saved.find(id);
  }

  substituting(): Backend {
    return this;
  }

  async hasLostService(): Promise<boolean> {
    return false;
  }

  submittedStack(): never {
    throw needsDocker("run a submission's Compose file");
  }

  async buildImage(): Promise<Image> {
    throw needsDocker('build a Dockerfile');
  }

  async save(name: string, key: string): Promise<Image> {
    const id = SavedRoots.idOf(key);
    const root = await this.#rootOf(name);
    await attempt(`save sandbox ${name}`, async (signal) => {
      await stop(this.#folderOf(name), signal);
      await this.#saved.adopt(id, root, signal);
    });
    await this.remove(name);
    return { id, name: id, workdir: null };
  }

  async findSaved(key: string): Promise<Image | null> {
    return this.#saved.find(SavedRoots.idOf(key));
  }

  async removeImage(name: string): Promise<boolean> {
    await attempt(`remove the saved sandbox ${name}`, (signal) => this.#saved.remove(name, signal), copyDeadlineMs);
    return true;
  }

  async memoryMb(): Promise<number> {
    return totalmem() / 2 ** 20;
  }

  async enforcesLimits(): Promise<boolean> {
    return coversEveryLimit(await findCgroupParents());
  }

  async create(spec: SandboxSpec): Promise<void> {
    if (spec.user) throw needsDocker(`run commands as the user ${spec.user}`);
    if (spec.stack) throw needsDocker("run a Compose file's services");
    if (spec.runsEntrypoint) throw needsDocker("run an image's entrypoint");
    const folders = [spec.workdir, ...spec.folders];
    const readOnly = folders.find((path) => isSystemPath(posix.join('/', path)));
    if (readOnly)
      throw new InputError(`${readOnly} is read-only on bubblewrap; choose a folder like /app, or use Docker`);
    const host = await this.#examinedHost();
    await this.remove(spec.name);

    const folder = this.#folderOf(spec.name);
    const token = `proctor-${randomBytes(12).toString('hex')}`;
    const parents = await findCgroupParents();
    const record = { runId: spec.runId, token, cgroups: cgroupFolders(parents, token) };
    const root = await folder.create(record);
    const { image } = spec;
    await attempt(
      `make the files of sandbox ${spec.name}`,
      (signal) =>
        image
          ? copyRoot(this.#saved.pathOf(image), root, host.toolchains, signal)
          : makeRoot(root, host.isolation, folders),
      copyDeadlineMs,
    );
    await createCgroups(parents, token, spec);
    await launch(host, { ...spec, hidden: [...this.#hidden(), ...spec.hidden] }, folder, record);
  }

  async connect(name: string, user?: string | null): Promise<Shell> {
    if (user) throw needsDocker(`run commands as the user ${user}`);
    const shell = await this.#folderOf(name)
      .openShell()
      .catch(async (error) => {
        if (await this.isAlive(name)) throw new UnavailableError(`sandbox ${name}: ${messageOf(error)}`);
      });
    if (!shell) throw new SandboxLostError(`sandbox ${name} is no longer running`);
    return shell;
  }

  async setNetwork(): Promise<void> {
    throw needsDocker("change a running sandbox's network");
  }

  async runInService(_name: string, service: string): Promise<CommandResult> {
    throw needsDocker(`run a command in the service ${service}`);
  }

  async stopService(name: string, service: string): Promise<void> {
    if (service !== mainService) throw needsDocker(`run the service ${service}`);
    const folder = this.#folderOf(name);
    await attempt(`stop sandbox ${name}`, (signal) => stop(folder, signal));
  }

  async readTree(name: string, request: TreeRequest): Promise<TreeEntry[] | null> {
    if (request.service !== mainService) throw needsDocker(`run the service ${request.service}`);
    const { toolchains, isolation } = await this.#examinedHost();
    const mounts = await mountArguments(toolchains, this.#hidden());
    return readRoot({ bwrap: this.#options.bwrap, isolation, mounts }, await this.#rootOf(name), request);
  }

  async isAlive(name: string): Promise<boolean> {
    return (await this.#folderOf(name).livePid()) !== null;
  }

  async remove(name: string): Promise<void> {
    const folder = this.#folderOf(name);
    if (!existsSync(folder.path)) return;
    await attempt(`remove sandbox ${name}`, async (signal) => {
      await stop(folder, signal);
      for (const cgroup of (await folder.readRecord())?.cgroups ?? []) await until(() => removeCgroup(cgroup), signal);
      await folder.delete(signal);
    });
  }

  async list(): Promise<{ name: string; runId: string }[]> {
    const entries = (await readdir(this.#options.folder, { withFileTypes: true }).catch(nullIfGone)) ?? [];
    const names = entries.filter((entry) => entry.isDirectory()).map((entry) => entry.name);
    return Promise.all(
      names.map(async (name) => ({ name, runId: (await this.#folderOf(name).readRecord())?.runId ?? '' })),
    );
  }

  async storageFolder(): Promise<string> {
    return this.#options.folder;
  }

  /** Each worker's are in its own data folder. */
  async listOthers(): Promise<never[]> {
    return [];
  }

  async #examinedHost(): Promise<Host> {
    this.#host ??= await examineHost(this.#options.bwrap);
    return this.#host;
  }

  #hidden(): string[] {
    return [this.#options.folder, this.#saved.folder, ...this.#options.hidden];
  }

  async #rootOf(name: string): Promise<string> {
    const root = await this.#folderOf(name).root();
    if (root === null) throw new SandboxLostError(`sandbox ${name} no longer exists`);
    return root;
  }

  #folderOf(name: string): SandboxFolder {
    assertPlainName(name);
    return new SandboxFolder(resolve(this.#options.folder, name));
  }
}

function needsDocker(what: string): InputError {
  return new InputError(`bubblewrap cannot ${what}; use Docker`);
}
