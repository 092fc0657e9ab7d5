import { type Duplex, PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type Docker from 'dockerode';
import { messageOf, UnavailableError } from '../../core/errors.ts';
import {
  assertPlainName,
  type Backend,
  type Image,
  SandboxBrokenError,
  SandboxLostError,
  type SandboxSpec,
  type Shell,
  sandboxDefaults,
} from './backend.ts';
import { Engine, nullOn } from './docker-engine.ts';
import { builtImage, pulledImage } from './docker-images.ts';
import { handOverFolders, idlingInit, memoryMounts } from './shell-scripts.ts';

export interface DockerOptions {
  /** Keeps this installation's containers apart from every other's on the engine. */
  installation: string;
  /** Replaces the image that is built from `imagesFolder`. */
  defaultImage: string | null;
  imagesFolder: string;
  /** Replaces what that image is built on. */
  baseImage?: string;
  docker?: Docker.DockerOptions;
  /** For each call to the engine, pulls and builds aside. */
  deadlineMs?: number;
}

const labels = { installation: 'proctor.installation', name: 'proctor.sandbox', runId: 'proctor.run' } as const;
const cpuPeriod = 100_000;

export function dockerBackend(options: DockerOptions): Backend {
  return new DockerBackend(options);
}

/** Why no engine can be used, or null when one answers. */
export async function probeDocker(options?: Docker.DockerOptions, deadlineMs = 3000): Promise<string | null> {
  try {
    await new Engine(options, deadlineMs).call('be reached', (docker, abortSignal) => docker.listContainers({ limit: 1, abortSignal }));
    return null;
  } catch (error) {
    return messageOf(error);
  }
}

class DockerBackend implements Backend {
  readonly name = 'docker';
  readonly #options: DockerOptions;
  readonly #engine: Engine;
  readonly #images = new Map<string | null, Promise<Image>>();

  constructor(options: DockerOptions) {
    this.#options = options;
    this.#engine = new Engine(options.docker, options.deadlineMs);
  }

  prepareImage(reference: string | null): Promise<Image> {
    const { defaultImage, imagesFolder, baseImage } = this.#options;
    const name = reference ?? defaultImage;
    let image = this.#images.get(name);
    if (!image) {
      image = name === null ? builtImage(this.#engine, imagesFolder, baseImage) : pulledImage(this.#engine, name);
      this.#images.set(name, image);
      image.catch(() => this.#images.delete(name));
    }
    return image;
  }

  async enforcesLimits(): Promise<boolean> {
    const info = await this.#engine.call('describe itself', (docker) => docker.info());
    return Boolean(info.MemoryLimit && info.PidsLimit && info.CpuCfsQuota);
  }

  async create(spec: SandboxSpec): Promise<void> {
    const image = spec.image ?? (await this.prepareImage(null)).id;
    await this.remove(spec.name);
    const { Config } = await this.#engine.call(`start sandbox ${spec.name}`, async (docker, abortSignal) => {
      const container = await docker.createContainer({ ...this.#containerFor(spec), Image: image, abortSignal });
      await container.start({ abortSignal });
      return container.inspect({ abortSignal });
    });
    if (Config.User) await this.#handOverFolders(spec);
  }

  connect(name: string): Promise<Shell> {
    return this.#exec(name, { Cmd: ['sh'], AttachStdin: true });
  }

  async isAlive(name: string): Promise<boolean> {
    const container = await this.#engine
      .call(`inspect sandbox ${name}`, (docker, abortSignal) => this.#container(docker, name).inspect({ abortSignal }))
      .catch(nullOn(404));
    if (container?.State.Paused) throw new UnavailableError(`sandbox ${name} is paused; run docker unpause on it`);
    return container?.State.Running ?? false;
  }

  async remove(name: string): Promise<void> {
    const removal = this.#engine.call(`remove sandbox ${name}`, async (docker, abortSignal) => {
      for (;;) {
        try {
          return await this.#container(docker, name).remove({ force: true, v: true, abortSignal });
        } catch (error) {
          const alreadyBeingRemoved = (error as { statusCode?: number }).statusCode === 409;
          if (!alreadyBeingRemoved) throw error;
          await sleep(100, undefined, { signal: abortSignal });
        }
      }
    });
    await removal.catch(nullOn(404));
  }

  async list(): Promise<{ name: string; runId: string }[]> {
    const filters = { label: [`${labels.installation}=${this.#options.installation}`] };
    const containers = await this.#engine.call('list sandboxes', (docker, abortSignal) =>
      docker.listContainers({ all: true, filters, abortSignal }),
    );
    return containers.map(({ Labels }) => ({ name: Labels[labels.name] ?? '', runId: Labels[labels.runId] ?? '' }));
  }

  #containerName(name: string): string {
    assertPlainName(name);
    return `proctor-${this.#options.installation}-${name}`;
  }

  #container(docker: Docker, name: string): Docker.Container {
    return docker.getContainer(this.#containerName(name));
  }

  #containerFor({ name, runId, network, cpus, memoryMb }: SandboxSpec): Docker.ContainerCreateOptions {
    const memoryBytes = Math.round((memoryMb ?? sandboxDefaults.memoryMb) * 1024 * 1024);
    return {
      name: this.#containerName(name),
      Labels: { [labels.installation]: this.#options.installation, [labels.name]: name, [labels.runId]: runId },
      Hostname: 'sandbox',
      Entrypoint: ['sh', '-c', idlingInit],
      Cmd: [],
      WorkingDir: '/',
      OpenStdin: true,
      Healthcheck: { Test: ['NONE'] },
      HostConfig: {
        Init: false,
        NetworkMode: network ? 'default' : 'none',
        Memory: memoryBytes,
        MemorySwap: memoryBytes,
        CpuPeriod: cpuPeriod,
        CpuQuota: Math.round((cpus ?? sandboxDefaults.cpus) * cpuPeriod),
        PidsLimit: sandboxDefaults.processes,
        SecurityOpt: ['no-new-privileges'],
        CapDrop: ['MKNOD', 'NET_RAW'],
        Tmpfs: Object.fromEntries(memoryMounts.map(({ path, bytes }) => [path, `size=${bytes},mode=1777`])),
        LogConfig: { Type: 'none', Config: {} },
      },
    };
  }

  async #handOverFolders({ name, workdir, folders }: SandboxSpec): Promise<void> {
    const script = `exec 2>&1; ${handOverFolders} && echo done`;
    const shell = await this.#exec(name, { Cmd: ['sh', '-c', script, 'sh', workdir, ...folders], User: '0:0' });
    const said = await this.#engine.call(`prepare sandbox ${name}`, () => text(shell.stdout)).finally(shell.close);
    if (!said.endsWith('done\n')) throw new SandboxBrokenError(`sandbox ${name} cannot be used: ${said.trim()}`);
  }

  async #exec(name: string, options: Docker.ExecCreateOptions): Promise<Shell> {
    const shell = await this.#engine
      .call(`open a shell in sandbox ${name}`, async (docker, abortSignal) => {
        const attach = { AttachStdout: true, AttachStderr: true, Tty: false };
        const exec = await this.#container(docker, name).exec({ ...options, ...attach, abortSignal });
        return shellOn(docker, await exec.start({ hijack: true, stdin: true, abortSignal }));
      })
      .catch(async (error) => {
        if (await this.isAlive(name)) throw error;
      });
    if (!shell) throw new SandboxLostError(`sandbox ${name} is no longer running`);
    return shell;
  }
}

/** Dockerode's demultiplexer never ends its outputs, so their end is taken from the socket. */
function shellOn(docker: Docker, socket: Duplex): Shell {
  const stdout = new PassThrough();
  const stderr = new PassThrough();
  docker.modem.demuxStream(socket, stdout, stderr);
  socket.on('end', () => socket.destroy());
  socket.on('error', () => socket.destroy());
  socket.on('close', () => {
    stderr.end();
    stdout.end();
  });
  return { stdin: socket, stdout, stderr, close: () => socket.destroy() };
}
