import { join } from 'node:path';
import type { Backend } from '../activities/sandbox/backend.ts';
import { bubblewrapBackend, probeBubblewrap } from '../activities/sandbox/bubblewrap.ts';
import { dockerBackend, probeDocker } from '../activities/sandbox/docker.ts';
import { InputError, messageOf, UnavailableError } from '../core/errors.ts';
import type { BackendName, SandboxChoice } from '../core/run.ts';
import type { Task } from '../core/task.ts';
import type { Config } from './config.ts';
import { packageRoot } from './package-root.ts';
import { findProgram } from './programs.ts';

interface Selection {
  backend: Backend;
  /** Why Docker was passed over. */
  note: string | null;
}

/** Which backend a task gets on this machine. */
export class Sandboxes {
  /** The backends that have been used so far. */
  readonly opened = new Map<BackendName, Backend>();
  /** The backend for tasks that name no image. It stays chosen, so that one service's runs can be pooled. */
  selected: Selection | undefined;
  private selecting: Promise<Selection> | undefined;

  constructor(
    private readonly config: Config,
    private readonly installation: string,
    private readonly progress: (line: string) => void,
  ) {}

  async backend(name: BackendName): Promise<Backend> {
    const backend = this.opened.get(name) ?? (await (name === 'docker' ? this.openDocker() : this.openBubblewrap()));
    this.opened.set(name, backend);
    return backend;
  }

  async select(): Promise<Selection> {
    if (this.selected) return this.selected;
    this.selecting ??= this.selectAnew().finally(() => {
      this.selecting = undefined;
    });
    this.selected = await this.selecting;
    return this.selected;
  }

  async choose({ name, environment }: Pick<Task, 'name' | 'environment'>): Promise<SandboxChoice> {
    const { backend, note } = environment.image ? await this.selectForImage(name) : await this.select();
    if (backend.name === 'bubblewrap' && environment.network === 'public') {
      throw new InputError(`task "${name}" needs a network, which bubblewrap does not give; run it on Docker`);
    }
    const image = await backend.prepareImage(environment.image);
    return {
      backend: backend.name,
      backendNote: note,
      image: image?.name ?? null,
      imageId: image?.id ?? null,
      workdir: environment.workdir ?? (image?.workdir && image.workdir !== '/' ? image.workdir : '/app'),
      network: backend.name === 'docker' && environment.network !== 'none',
      limitsEnforced: await backend.enforcesLimits(),
    };
  }

  private async selectForImage(task: string): Promise<Selection> {
    const obstacle = this.config.sandbox === 'bubblewrap' ? 'PROCTOR_SANDBOX is bubblewrap' : await probeDocker();
    if (obstacle) throw new InputError(`task "${task}" names a docker_image, which needs Docker, but ${obstacle}`);
    return { backend: await this.backend('docker'), note: null };
  }

  private async selectAnew(): Promise<Selection> {
    const { sandbox } = this.config;
    if (sandbox === 'bubblewrap') return { backend: await this.backend('bubblewrap'), note: null };
    try {
      return { backend: await this.dockerWithImage(), note: null };
    } catch (error) {
      if (sandbox === 'docker') throw error;
      const [note = ''] = messageOf(error).split('; ');
      const backend = await this.backend('bubblewrap').catch((second) => {
        throw new UnavailableError(`there is no sandbox: ${note}, and ${messageOf(second)}`);
      });
      return { backend, note };
    }
  }

  private async dockerWithImage(): Promise<Backend> {
    const obstacle = await probeDocker();
    if (obstacle) throw new UnavailableError(`${obstacle}; start Docker, or correct DOCKER_HOST`);
    const backend = await this.backend('docker');
    await backend.prepareImage(null);
    return backend;
  }

  private openDocker(): Backend {
    const imagesFolder = join(packageRoot, 'infra/images');
    const { installation, config, progress } = this;
    return dockerBackend({ installation, defaultImage: config.image, imagesFolder, progress });
  }

  private async openBubblewrap(): Promise<Backend> {
    const { config, progress } = this;
    const bwrap = await findProgram('bwrap', { config, progress });
    const obstacle = await probeBubblewrap(bwrap);
    if (obstacle) throw new UnavailableError(obstacle);
    return bubblewrapBackend({ bwrap, folder: join(config.home, 'sandboxes'), hidden: [packageRoot, config.home] });
  }
}
