import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join, posix, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { mainService } from '../../core/compose/harbor.ts';
import { InputError, messageOf, UnavailableError } from '../../core/errors.ts';
import type { TreeEntry } from '../../core/file-tree.ts';
import { withDeadline } from '../awake-clock.ts';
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
import { nullIfGone, SandboxFolder, type SandboxRecord } from './bubblewrap-folder.ts';
import { findIsolation, type Isolation } from './bubblewrap-isolation.ts';
import { findToolchains, isSystemPath, mountArguments, type Toolchains } from './bubblewrap-mounts.ts';
import { copyRoot, homeFolder, makeRoot } from './bubblewrap-root.ts';
import { SavedRoots } from './bubblewrap-saved.ts';
import { readRoot } from './bubblewrap-tree.ts';
import { cgroupFolders, coversEveryLimit, createCgroups, findCgroupParents, removeCgroup } from './cgroups.ts';
import { controlFolder, listeningInit, memoryMounts } from './shell-scripts.ts';

export interface BubblewrapOptions {
  /** The path of the program. */
  bwrap: string;
  /** Where this installation's sandboxes live on the host. */
  folder: string;
  /** Host paths that no sandbox may see. */
  hidden: string[];
}

interface Host {
  toolchains: Toolchains;
  isolation: Isolation;
}

const deadlineMs = 120_000;
const checkEveryMs = 5;
const sharedMemoryBytes = 64 * 1024 * 1024;

/** Joins the cgroups before bubblewrap starts, so that no process of the sandbox is ever outside them. */
const launchScript = `
exec 2>"$1/log" 3>"$2"; shift 2
while [ "$1" != -- ]; do echo $$ >"$1/cgroup.procs" || exit; shift; done
shift; umask 022; exec "$@"`;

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
  return { toolchains, isolation: await findIsolation(bwrap, toolchains) };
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
    await attempt(`make the files of sandbox ${spec.name}`, (signal) =>
      image
        ? copyRoot(this.#saved.pathOf(image), root, host.toolchains, signal)
        : makeRoot(root, host.isolation, folders),
    );
    await createCgroups(parents, token, spec);
    await this.#launch(host, spec, folder, record);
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

  async #launch(host: Host, spec: SandboxSpec, folder: SandboxFolder, record: SandboxRecord): Promise<void> {
    const { bwrap } = this.#options;
    const scratch = [...memoryMounts, { path: '/dev/shm', bytes: sharedMemoryBytes }];
    const command = [
      ...[bwrap, ...host.isolation.options, '--info-fd', '3'],
      ...['--bind', join(folder.path, record.token), '/', '--proc', '/proc', '--dev', '/dev'],
      ...(await mountArguments(host.toolchains, [...this.#hidden(), ...spec.hidden])),
      ...(spec.network ? ['--ro-bind-try', '/etc/resolv.conf', '/etc/resolv.conf'] : ['--unshare-net']),
      ...scratch.flatMap(({ path, bytes }) => ['--perms', '1777', '--size', String(bytes), '--tmpfs', path]),
      ...['--ro-bind', folder.control, controlFolder],
      ...[...host.isolation.launcher, ...listeningInit],
    ];
    const args = ['-c', launchScript, 'sh', folder.path, folder.infoFile, ...record.cgroups, '--', ...command];
    const env = { PATH: host.toolchains.searchPath, HOME: homeFolder, LANG: 'C.UTF-8' };

    await attempt(`start sandbox ${spec.name}`, async (signal) => {
      const child = spawn('/bin/sh', args, { cwd: '/', env, detached: true, stdio: 'ignore' });
      let ended = false;
      for (const event of ['exit', 'error']) child.on(event, () => (ended = true));
      child.unref();
      await until(() => ended || folder.isListening(), signal);
      if (ended) throw new Error((await readFile(join(folder.path, 'log'), 'utf8')).trim());
    });
  }
}

function needsDocker(what: string): InputError {
  return new InputError(`bubblewrap cannot ${what}; use Docker`);
}

/** The first process of a pid namespace becomes a zombie only after the kernel has ended all the others. */
async function stop(folder: SandboxFolder, signal: AbortSignal): Promise<void> {
  const pid = await folder.livePid();
  if (pid === null) return;
  try {
    process.kill(pid, 'SIGKILL');
  } catch (error) {
    nullIfGone(error);
  }
  await until(async () => {
    const status = await readFile(`/proc/${pid}/status`, 'utf8').catch(nullIfGone);
    return status === null || /^State:\s+[ZX]/m.test(status);
  }, signal);
}

async function until(condition: () => boolean | Promise<boolean>, signal: AbortSignal): Promise<void> {
  while (!(await condition())) await sleep(checkEveryMs, undefined, { signal });
}

async function attempt(what: string, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  try {
    await withDeadline({ ms: deadlineMs, what: 'it' }, work);
  } catch (error) {
    throw new UnavailableError(`bubblewrap could not ${what}: ${messageOf(error)}`, { cause: error });
  }
}
