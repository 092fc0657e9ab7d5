import { networkOwnerOf } from '../../core/compose/project.ts';
import { InputError } from '../../core/errors.ts';
import { quote } from '../../core/parse.ts';
import type { ServiceState } from '../../core/stack/outcome.ts';
import {
  type Build,
  type Built,
  SandboxLostError,
  type SubmittedStack,
  sandboxDefaults,
  stackHost,
} from './backend.ts';
import { attemptBuild, type Recipe } from './docker-build.ts';
import { EngineError, imageLabel, nullOn } from './docker-engine.ts';
import { findImage } from './docker-images.ts';
import type { Parts } from './docker-parts.ts';
import { healthOf, hostSettings, sidecarOptions } from './docker-service-options.ts';
import { createNetworks, createService, networksOf } from './docker-stack.ts';
import { Storage } from './docker-storage.ts';
import type { Stack, StackService } from './stack.ts';

/** The engine runs health checks itself, outside a container's share of the processors. */
const shortestIntervalMs = 250;

export class DockerSubmittedStack implements SubmittedStack {
  constructor(
    private readonly parts: Parts,
    private readonly runId: string,
    private readonly recipeOf: (build: Build) => Promise<Recipe>,
  ) {}

  async build(build: Build, signal: AbortSignal): Promise<Built> {
    const { engine } = this.parts;
    const labels = { ...this.parts.labelsOf(this.runId), [imageLabel]: 'submitted' };
    const recipe = await this.recipeOf({ ...build, labels });
    const present = await findImage(engine, recipe.name);
    if (present) return { image: present, log: '' };
    const built = await attemptBuild(engine, recipe, signal).catch((error) => ({ failure: refusalIn(error), log: '' }));
    if ('failure' in built) await this.#requireSoundEngine();
    return built;
  }

  async create(stack: Stack, { memoryMb, called }: { memoryMb: number; called: string | undefined }): Promise<void> {
    const { parts, runId } = this;
    const { Image: image } = await parts.main.inspectOrLose();
    await createNetworks(parts, stack, runId);
    const storage = new Storage(parts, stack);
    await this.#blamingRefusal('its mounts could not be filled', () => storage.create(runId, image));
    // A service that shares another's network is reached there.
    let host = called;
    for (let owner = host; owner; owner = networkOwnerOf(stack.services.get(owner) as StackService)) host = owner;

    for (const [name, service] of stack.services) {
      const options = sidecarOptions(service);
      await this.#blamingRefusal(`service ${quote(name)} could not be created`, () =>
        createService({ parts, stack, storage }, name, (each) => parts.sidecar(each), {
          ...options,
          Image: service.imageId ?? image,
          Labels: parts.labelsOf(runId),
          Healthcheck: healthSettingsOf(service),
          HostConfig: { ...options.HostConfig, ...boundedSettings(service, memoryMb) },
          aliases: name === host ? [stackHost] : [],
        }),
      );
    }
    const [network] = host ? networksOf(stack.services.get(host) as StackService) : [];
    if (!network) return;
    await parts.main.leave('none');
    await parts.main.join(parts.nameOf(network));
  }

  start(service: string): Promise<void> {
    return this.#blamingRefusal(`service ${quote(service)} could not be started`, () =>
      this.parts.sidecar(service).start(),
    );
  }

  async stateOf(name: string): Promise<ServiceState> {
    const { State, RestartCount: restarts } = await this.parts.sidecar(name).inspectOrLose();
    const state = (['created', 'running', 'restarting'] as const).find((each) => each === State.Status) ?? 'exited';
    const health = (['starting', 'healthy', 'unhealthy'] as const).find((each) => each === State.Health?.Status);
    return { name, state, health: health ?? null, exitCode: State.ExitCode, outOfMemory: State.OOMKilled, restarts };
  }

  async outputOf(name: string): Promise<string> {
    const container = this.parts.sidecar(name);
    const { Health: health } = (await container.inspectOrLose()).State;
    const lastCheck = health?.Status === 'healthy' ? undefined : health?.Log?.at(-1);
    const checked = lastCheck && `Its last health check exited with ${lastCheck.ExitCode}: ${lastCheck.Output}`;
    const output = await container.lastOutput().catch((error) => {
      if (error instanceof EngineError && error.status === 409)
        throw new SandboxLostError(`${container.title} is being removed`);
      // A log that cannot be read must not earn its service a second chance.
      return nullOn(500)(error);
    });
    return [output, checked?.slice(0, 1000).trim()].filter(Boolean).join('\n');
  }

  async #blamingRefusal(what: string, work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      const refusal = refusalIn(error);
      await this.#requireSoundEngine();
      throw new InputError(`${what}: ${refusal}`);
    }
  }

  /**
   * A submission can put any words in the engine's messages, so they are never read. Its failure is its own if the
   * engine goes on to do something harmless that needs its disk.
   */
  async #requireSoundEngine(): Promise<void> {
    const volume = this.parts.nameOf('_control');
    await this.parts.createVolume(volume, this.runId);
    await this.parts.engine.call('remove a volume', (docker) => docker.getVolume(volume).remove());
  }
}

/** What the engine said in refusing a call. Anything else, such as its silence, is thrown on. */
function refusalIn(error: unknown): string {
  if (!(error instanceof EngineError) || error.status === undefined) throw error;
  return (error.cause as Error).message.replace(/^\(HTTP code \d+\) [^-]*- /, '').trim();
}

/** The engine fills in from the image whatever is left out. */
function healthSettingsOf(service: StackService): ReturnType<typeof healthOf> {
  const { disable, test, interval, start_interval: startInterval } = service.healthcheck ?? {};
  if (disable || test?.[0] === 'NONE') return { Test: ['NONE'] };
  const floored = (ms: number | undefined): number | undefined =>
    ms && Math.round(Math.max(ms, shortestIntervalMs) * 1e6);
  const own = healthOf(service, { Test: ['CMD'] });
  return { ...own, Test: test, Interval: floored(interval), StartInterval: floored(startInterval) };
}

/** A service may lower its limits, and never raise them. */
function boundedSettings(service: StackService, memoryMb: number): ReturnType<typeof hostSettings> {
  const asked = hostSettings(service, { cpus: null, memoryMb });
  const memory = Math.min(asked.Memory ?? 0, memoryMb * 1024 * 1024);
  return {
    ...asked,
    Memory: memory,
    MemorySwap: memory,
    MemoryReservation: undefined,
    CpuQuota: Math.max(1000, Math.min(asked.CpuQuota ?? 0, sandboxDefaults.cpus * (asked.CpuPeriod ?? 0))),
    PidsLimit: Math.min(asked.PidsLimit ?? 0, sandboxDefaults.processes),
  };
}
