import { join } from 'node:path';
import { platformOf } from '../activities/agents/external/probe-platform.ts';
import { packageRoot } from '../activities/package-root.ts';
import type { Backend } from '../activities/sandbox/backend.ts';
import { bubblewrapBackend, probeBubblewrap } from '../activities/sandbox/bubblewrap.ts';
import { isSystemProgram } from '../activities/sandbox/bubblewrap-mounts.ts';
import { dockerBackend, probeDocker } from '../activities/sandbox/docker.ts';
import type { Owner } from '../activities/sandbox/docker-parts.ts';
import { externalOf, runsSolution, takesModel } from '../core/agents/spec.ts';
import { needsDocker } from '../core/checks/common.ts';
import { otherNameOf } from '../core/dockerfile.ts';
import type { SandboxRequest } from '../core/errands.ts';
import { InputError, messageOf, UnavailableError } from '../core/errors.ts';
import type { BackendName, SandboxChoice } from '../core/run.ts';
import { hasOwnImage } from '../core/tasks/environment.ts';
import type { Task } from '../core/tasks/task.ts';
import {
  dockerNeedOf,
  environmentsOf,
  isStateful,
  requireHostVariables,
  verifiersOf,
} from '../core/tasks/task-needs.ts';
import { canRunInPart, canUseHostTools, withoutDocker } from '../core/tasks/without-docker.ts';
import type { Config } from './config.ts';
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
    /** Bubblewrap keeps its sandboxes in `folder`. */
    private readonly owner: Owner & { folder: string },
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

  /** A task's own images are left to the worker, since one may take many minutes. */
  async choose(whole: Task, request: SandboxRequest): Promise<SandboxChoice> {
    const { agent: chosen } = request;
    const { imageSubstitutes, hostVariables } = this.config;
    const { backend, note } = await this.selectFor(whole, request);
    const task = backend.name === 'docker' ? whole : withoutDocker(whole);
    const { environment, agent, steps } = task;
    requireHostVariables(task, runsSolution(chosen), hostVariables);
    const namesImages = environmentsOf(task).some(hasOwnImage) || task.checks.some(needsDocker);
    const hasSubstitutes = backend.name === 'docker' && namesImages && Object.keys(imageSubstitutes).length > 0;
    const image = hasOwnImage(environment) ? null : await backend.prepareImage(null);
    if (externalOf(chosen)) {
      const named = environment.image && (otherNameOf(environment.image, imageSubstitutes) ?? environment.image);
      const atHand = named ? await backend.findImage(named) : image;
      if (atHand || !hasOwnImage(environment)) await platformOf(backend, atHand, task);
    }
    const agents = steps.length > 0 ? steps.map((step) => step.agent) : [agent];
    const modes = verifiersOf(task).map(({ mode }) => mode);
    return {
      backend: backend.name,
      backendNote: note,
      image: image?.name ?? environment.image,
      imageId: image?.id ?? null,
      ...(hasSubstitutes && { imageSubstitutes }),
      workdir: environment.workdir,
      network: backend.name === 'docker' && agents.some(({ network }) => network !== 'none'),
      verifier: modes.includes('shared') ? 'shared' : (modes[0] ?? 'fresh'),
      stateful: isStateful(task),
      unenforced: environmentsOf(task).some(({ storageMb }) => storageMb !== null) ? ['storage_mb'] : [],
      limitsEnforced: await backend.enforcesLimits(),
    };
  }

  private async selectFor(task: Task, { agent, backend: required }: SandboxRequest): Promise<Selection> {
    const need = dockerNeedOf(task);
    if (!need) return required ? { backend: await this.backend(required), note: null } : this.select();
    const obstacle =
      (required ?? this.config.sandbox) === 'bubblewrap' ? 'the sandbox is to be bubblewrap' : await probeDocker();
    if (!obstacle) return { backend: await this.backend('docker'), note: null };
    const refusal = `task "${task.name}" ${need}, which takes Docker, but ${obstacle}`;
    const canDoWithout = canUseHostTools(task) || (canRunInPart(task) && !takesModel(agent));
    if (!canDoWithout || (required ?? this.config.sandbox) === 'docker') throw new InputError(refusal);
    for (const tool of task.hostTools ?? []) {
      if (await isSystemProgram(tool)) continue;
      throw new InputError(`${refusal}; to do without, install ${tool} under /usr, since bubblewrap hides every home`);
    }
    return { backend: await this.backend('bubblewrap'), note: obstacle };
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
    const { owner, config, progress } = this;
    return dockerBackend({ ...owner, defaultImage: config.image, imagesFolder, progress });
  }

  private async openBubblewrap(): Promise<Backend> {
    const { config, progress } = this;
    const bwrap = await findProgram('bwrap', { config, progress });
    const obstacle = await probeBubblewrap(bwrap);
    if (obstacle) throw new UnavailableError(obstacle);
    return bubblewrapBackend({
      bwrap,
      folder: join(this.owner.folder, 'sandboxes'),
      hidden: [packageRoot, config.home],
    });
  }
}
