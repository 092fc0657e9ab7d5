import type Docker from 'dockerode';
import { messageOf } from '../../core/errors.ts';
import type { TreeEntry } from '../../core/file-tree.ts';
import {
  type Backend,
  type Build,
  type Image,
  SandboxBrokenError,
  type SandboxSpec,
  type Shell,
  type TreeRequest,
} from './backend.ts';
import { buildImage, recipeOf } from './docker-build.ts';
import { Container } from './docker-container.ts';
import { Engine, type EngineError } from './docker-engine.ts';
import { startEntrypoint } from './docker-entrypoint.ts';
import { builtImage, findImage, imageConfig, type Progress, pulledImage } from './docker-images.ts';
import { containerName, containerOptions, labels } from './docker-options.ts';
import { commit, savedName } from './docker-save.ts';
import { admitGuest, handOverFolders } from './docker-users.ts';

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
  readonly #awaited = new Map<string | null, Promise<Image>>();

  constructor(options: DockerOptions) {
    this.#options = options;
    this.#engine = new Engine(options.docker, options.deadlineMs);
  }

  prepareImage(reference: string | null): Promise<Image> {
    const { defaultImage, imagesFolder, baseImage, progress } = this.#options;
    const name = reference ?? defaultImage;
    return this.#shared(name, () =>
      name === null
        ? builtImage(this.#engine, imagesFolder, baseImage, progress)
        : pulledImage(this.#engine, name, progress),
    );
  }

  findImage(id: string): Promise<Image | null> {
    return findImage(this.#engine, id);
  }

  async buildImage(build: Build): Promise<Image> {
    const recipe = recipeOf(build);
    return this.#shared(recipe.name, () => buildImage(this.#engine, recipe, this.#options.progress));
  }

  async save(name: string, key: string): Promise<Image> {
    const image = await commit(this.#engine, this.#container(name), savedName(this.#options.installation, key));
    await this.remove(name);
    return image;
  }

  async findSaved(key: string): Promise<Image | null> {
    return this.findImage(savedName(this.#options.installation, key));
  }

  async enforcesLimits(): Promise<boolean> {
    const info = await this.#engine.call('describe itself', (docker) => docker.info());
    return Boolean(info.MemoryLimit && info.PidsLimit && info.CpuCfsQuota);
  }

  async create(spec: SandboxSpec): Promise<void> {
    const image = spec.image ?? (await this.prepareImage(null)).id;
    await this.remove(spec.name);
    const config = await imageConfig(this.#engine, image);
    const container = this.#container(spec.name);
    const options = containerOptions(this.#options.installation, { ...spec, image }, config.User ?? '');
    const starting = container.create(options).then(() => container.start());
    // The engine answers 400 to what no retry can mend, such as an image with no shell.
    await starting.catch((error: EngineError) => {
      throw error.status === 400 ? new SandboxBrokenError(error.message) : error;
    });
    const user = spec.user || config.User;
    if (user) await handOverFolders(container, user, spec);
    if (spec.runsEntrypoint) await startEntrypoint(container, config, spec.env);
  }

  async connect(name: string, user?: string | null): Promise<Shell> {
    const container = this.#container(name);
    const own = (await container.inspect())?.Config.Labels[labels.user];
    if (user && user !== own) await admitGuest(container, user);
    return container.openShell(user || own);
  }

  async setNetwork(name: string, on: boolean): Promise<void> {
    const container = this.#container(name);
    if (on) await container.leave('none');
    await (on ? container.join('bridge') : container.leave('bridge'));
  }

  async readTree(name: string, request: TreeRequest): Promise<TreeEntry[] | null> {
    return this.#container(name).readTree(request);
  }

  async isAlive(name: string): Promise<boolean> {
    return this.#container(name).isRunning();
  }

  async remove(name: string): Promise<void> {
    await this.#container(name).remove();
  }

  async list(): Promise<{ name: string; runId: string }[]> {
    const filters = { label: [`${labels.installation}=${this.#options.installation}`] };
    const containers = await this.#engine.call('list sandboxes', (docker, abortSignal) =>
      docker.listContainers({ all: true, filters, abortSignal }),
    );
    return containers.map(({ Labels }) => ({ name: Labels[labels.name] ?? '', runId: Labels[labels.runId] ?? '' }));
  }

  #container(name: string): Container {
    return new Container(this.#engine, containerName(this.#options.installation, name), `sandbox ${name}`);
  }

  /** Callers share a pull or a build while it lasts. Later ones ask the engine, where an image may have been removed. */
  #shared(name: string | null, fetch: () => Promise<Image>): Promise<Image> {
    const image = this.#awaited.get(name) ?? fetch().finally(() => this.#awaited.delete(name));
    this.#awaited.set(name, image);
    return image;
  }
}
