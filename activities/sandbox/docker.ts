import type Docker from 'dockerode';
import { mainService } from '../../core/compose/harbor.ts';
import { type ImageNames, otherNameOf } from '../../core/dockerfile.ts';
import { messageOf } from '../../core/errors.ts';
import type { TreeEntry } from '../../core/file-tree.ts';
import type {
  Backend,
  Build,
  CommandResult,
  Image,
  OthersSandbox,
  SandboxSpec,
  ServiceCommand,
  Shell,
  SubmittedStack,
  TreeRequest,
} from './backend.ts';
import { basesOf, buildImage, type Recipe, recipeOf } from './docker-build.ts';
import { createSandbox } from './docker-create.ts';
import { Engine, nullOn } from './docker-engine.ts';
import { builtImage, findImage, type Progress, pulledImage } from './docker-images.ts';
import { MountVolumes } from './docker-mounts.ts';
import { labels } from './docker-options.ts';
import { type Owner, Parts } from './docker-parts.ts';
import { commit, savedName } from './docker-save.ts';
import { DockerSubmittedStack } from './docker-submitted-stack.ts';
import { admitGuest } from './docker-users.ts';

export interface DockerOptions extends Owner {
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
  readonly #volumes: MountVolumes;
  readonly #awaited: Map<string | null, Promise<Image>>;
  readonly #substitutes: ImageNames;

  constructor(options: DockerOptions, original?: DockerBackend, substitutes: ImageNames = {}) {
    this.#options = options;
    this.#engine = original ? original.#engine : new Engine(options.docker, options.deadlineMs);
    this.#volumes = original ? original.#volumes : new MountVolumes();
    this.#awaited = original ? original.#awaited : new Map();
    this.#substitutes = substitutes;
  }

  substituting(images: ImageNames): Backend {
    return new DockerBackend(this.#options, this, images);
  }

  prepareImage(reference: string | null, platform?: string): Promise<Image> {
    const { defaultImage, imagesFolder, baseImage, progress } = this.#options;
    const name = reference === null ? defaultImage : (otherNameOf(reference, this.#substitutes) ?? reference);
    return this.#shared(name, () =>
      name === null
        ? builtImage(this.#engine, imagesFolder, baseImage, progress)
        : pulledImage(this.#engine, name, platform, progress),
    );
  }

  findImage(id: string): Promise<Image | null> {
    return findImage(this.#engine, id);
  }

  async buildImage(build: Build): Promise<Image> {
    const recipe = await this.#recipeOf(build);
    return this.#shared(recipe.name, () => buildImage(this.#engine, recipe, this.#options.progress));
  }

  submittedStack(name: string, runId: string): SubmittedStack {
    return new DockerSubmittedStack(this.#parts(name), runId, (build) => this.#recipeOf(build));
  }

  async #recipeOf(given: Build): Promise<Recipe> {
    // The first of two entries for one image counts.
    const build = { ...given, images: { ...given.images, ...this.#substitutes, ...given.images } };
    const bases = await Promise.all(basesOf(build).map((name) => this.findImage(name)));
    return recipeOf(
      build,
      bases.map((image) => image?.id),
    );
  }

  async save(name: string, key: string): Promise<Image> {
    const image = await commit(this.#engine, this.#parts(name).main, savedName(this.#options.installation, key));
    await this.remove(name);
    return image;
  }

  async findSaved(key: string): Promise<Image | null> {
    return this.findImage(savedName(this.#options.installation, key));
  }

  async removeImage(name: string): Promise<boolean> {
    const removal = this.#engine.call(`remove the image ${name}`, (docker) => docker.getImage(name).remove());
    return (await removal.catch(nullOn(404, 409))) !== null;
  }

  async enforcesLimits(): Promise<boolean> {
    const info = await this.#engine.call('describe itself', (docker) => docker.info());
    return Boolean(info.MemoryLimit && info.PidsLimit && info.CpuCfsQuota);
  }

  async memoryMb(): Promise<number> {
    return (await this.#engine.call('describe itself', (docker) => docker.info())).MemTotal / 2 ** 20;
  }

  async storageFolder(): Promise<string> {
    return (await this.#engine.call('describe itself', (docker) => docker.info())).DockerRootDir;
  }

  async create(spec: SandboxSpec): Promise<void> {
    const image = spec.image ?? (await this.prepareImage(null)).id;
    const parts = this.#parts(spec.name);
    // A lone container that an earlier attempt left shows itself, by being in the way.
    if (spec.stack || spec.mounts?.length) await parts.remove();
    const volumes = await Promise.all(
      (spec.mounts ?? []).map((mount) => this.#volumes.for(mount, parts, { ...spec, image })),
    );
    const create = (): Promise<void> => createSandbox(parts, { ...spec, image, volumes });
    if ((await create().catch(nullOn(409))) === null) await parts.remove().then(create);
  }

  async connect(name: string, user?: string | null): Promise<Shell> {
    const { main } = this.#parts(name);
    const own = (await main.inspect())?.Config.Labels[labels.user];
    if (user && user !== own) await admitGuest(main, user);
    return main.openShell(user || own);
  }

  async setNetwork(name: string, on: boolean): Promise<void> {
    await this.#parts(name).setNetwork(on);
  }

  async runInService(
    name: string,
    service: string,
    { command, user, seconds }: ServiceCommand,
  ): Promise<CommandResult> {
    const container = await this.#parts(name).service(service);
    if (service === mainService) {
      const { Labels } = (await container.inspectOrLose()).Config;
      const Cmd = ['sh', '-c', 'exec "$(command -v bash || echo sh)" -c "$0"', command];
      return container.run(
        { Cmd, User: user || Labels[labels.user], WorkingDir: Labels[labels.workdir] },
        seconds * 1000,
      );
    }
    const result = await container.runIfUp({ Cmd: ['sh', '-c', command], User: user ?? '' }, seconds * 1000);
    return result ?? { exitCode: null, output: `service ${service} is not running` };
  }

  async stopService(name: string, service: string): Promise<void> {
    // The sandbox's first process ignores SIGTERM, so there is nothing to wait for.
    await (await this.#parts(name).service(service)).stop(service === mainService ? 0 : undefined);
  }

  async readTree(name: string, request: TreeRequest): Promise<TreeEntry[] | null> {
    return (await this.#parts(name).service(request.service)).readTree(request);
  }

  async hasLostService(name: string, service: string): Promise<boolean> {
    const state = (await this.#parts(name).container(service).inspect())?.State;
    return !state?.Running && !state?.OOMKilled;
  }

  async isAlive(name: string): Promise<boolean> {
    return this.#parts(name).main.isRunning();
  }

  async remove(name: string): Promise<void> {
    await this.#parts(name).remove();
  }

  async list(): Promise<{ name: string; runId: string }[]> {
    const all = await Parts.list(this.#engine, this.#options.installation);
    return all.flatMap(({ worker, ...sandbox }) => (worker === this.#options.worker ? sandbox : []));
  }

  async listOthers(): Promise<OthersSandbox[]> {
    const { installation, worker: own } = this.#options;
    return (await Parts.list(this.#engine, installation))
      .filter(({ worker }) => worker !== own)
      .map(({ worker, name, runId }) => {
        return { worker, runId, remove: () => new Parts(this.#engine, { installation, worker }, name).remove() };
      });
  }

  #parts(name: string): Parts {
    return new Parts(this.#engine, this.#options, name);
  }

  /** Callers share a pull or a build while it lasts. Later ones ask the engine, where an image may have been removed. */
  #shared(name: string | null, fetch: () => Promise<Image>): Promise<Image> {
    const image = this.#awaited.get(name) ?? fetch().finally(() => this.#awaited.delete(name));
    this.#awaited.set(name, image);
    return image;
  }
}
