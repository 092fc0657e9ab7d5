import { type Duplex, PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type Docker from 'dockerode';
import { messageOf, UnavailableError } from '../../core/errors.ts';
import {
  type Backend,
  type Image,
  SandboxBrokenError,
  SandboxLostError,
  type SandboxSpec,
  type Shell,
} from './backend.ts';
import { containerName, containerOptions, labels } from './docker-container.ts';
import { Engine, type EngineError, nullOn } from './docker-engine.ts';
import { builtImage, type Progress, pulledImage } from './docker-images.ts';
import { handOverFolders } from './shell-scripts.ts';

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
  progress?: Progress;
}

export function dockerBackend(options: DockerOptions): Backend {
  return new DockerBackend(options);
}

/** Why no engine can be used, or null when one answers. */
export async function probeDocker(options?: Docker.DockerOptions, deadlineMs = 3000): Promise<string | null> {
  try {
    await new Engine(options, deadlineMs).call('be reached', (docker, abortSignal) =>
      docker.listContainers({ limit: 1, abortSignal }),
    );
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
    const { defaultImage, imagesFolder, baseImage, progress } = this.#options;
    const name = reference ?? defaultImage;
    let image = this.#images.get(name);
    if (!image) {
      image =
        name === null
          ? builtImage(this.#engine, imagesFolder, baseImage, progress)
          : pulledImage(this.#engine, name, progress);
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
    const starting = this.#engine.call(`start sandbox ${spec.name}`, async (docker, abortSignal) => {
      const user = (await docker.getImage(image).inspect()).Config?.User ?? '';
      const options = containerOptions(this.#options.installation, { ...spec, image }, user);
      const container = await docker.createContainer({ ...options, abortSignal });
      await container.start({ abortSignal });
      return user;
    });
    // The engine answers 400 to what no retry can mend, such as an image with no shell.
    const user = await starting.catch((error: EngineError) => {
      throw error.status === 400 ? new SandboxBrokenError(error.message) : error;
    });
    if (user) await this.#handOverFolders(spec, user);
  }

  async connect(name: string): Promise<Shell> {
    const container = await this.#inspect(name);
    return this.#exec(name, { Cmd: ['sh'], User: container?.Config.Labels[labels.user], AttachStdin: true });
  }

  async isAlive(name: string): Promise<boolean> {
    return (await this.#inspect(name))?.State.Running ?? false;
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

  #container(docker: Docker, name: string): Docker.Container {
    return docker.getContainer(containerName(this.#options.installation, name));
  }

  async #inspect(name: string): Promise<Docker.ContainerInspectInfo | null> {
    const container = await this.#engine
      .call(`inspect sandbox ${name}`, (docker, abortSignal) => this.#container(docker, name).inspect({ abortSignal }))
      .catch(nullOn(404));
    if (container?.State.Paused) throw new UnavailableError(`sandbox ${name} is paused; run docker unpause on it`);
    return container;
  }

  async #handOverFolders({ name, workdir, folders }: SandboxSpec, user: string): Promise<void> {
    const shell = await this.#exec(name, { Cmd: ['sh', '-c', handOverFolders, 'sh', user, workdir, ...folders] });
    const said = await this.#engine.call(`prepare sandbox ${name}`, () => text(shell.stdout)).finally(shell.close);
    if (said.endsWith('done\n')) return;
    if (!(await this.isAlive(name))) throw new SandboxLostError(`sandbox ${name} is no longer running`);
    throw new SandboxBrokenError(`sandbox ${name} cannot be used: ${said.trim()}`);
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
