import { mainService } from '../../core/compose/harbor.ts';
import { dependenciesOf } from '../../core/compose/project.ts';
import { InputError } from '../../core/errors.ts';
import { DeadlineError, withDeadline } from '../awake-clock.ts';
import { MainProcess, type Process } from './docker-entrypoint.ts';
import { imageConfig } from './docker-images.ts';
import type { Parts } from './docker-parts.ts';
import { Sidecar } from './docker-sidecar.ts';
import type { Stack } from './stack.ts';

interface Progress {
  started: Promise<void>;
  /** Healthy, or finished if another service waits for that. */
  ready: Promise<void>;
}

/** Starts each service once those that it depends on are ready, and waits until all are, as `up --wait` does. */
export async function startStack(
  parts: Parts,
  stack: Stack,
  { image, env }: { image: string; env: Record<string, string> },
): Promise<void> {
  const processes = new Map<string, Process>();
  for (const [name, service] of stack.services) {
    const isMain = name === mainService;
    const config = await imageConfig(parts.engine, isMain ? image : (service.imageId ?? image));
    processes.set(
      name,
      isMain ? new MainProcess(parts.main, config, env, service) : new Sidecar(parts.container(name), config, service),
    );
  }

  const failed = new AbortController();
  const awaited = new Set<Process>();
  const deadline = { ms: stack.seconds * 1000, what: 'starting the services', signal: failed.signal };
  try {
    await withDeadline(deadline, (signal) => startInOrder(stack, processes, awaited, signal));
  } catch (error) {
    failed.abort();
    const [slow] = awaited;
    if (!(error instanceof DeadlineError && slow)) throw error;
    throw await slow.failure(`was not ready within the limit of ${stack.seconds} s`);
  }
}

async function startInOrder(
  { services }: Stack,
  processes: ReadonlyMap<string, Process>,
  awaited: Set<Process>,
  signal: AbortSignal,
): Promise<void> {
  const progress = new Map<string, Progress>();
  const needs = [...services.values()].flatMap((service) => Object.entries(dependenciesOf(service)));
  const steps: Promise<void>[] = [];

  for (const [name, service] of services) {
    const process = processes.get(name) as Process;
    const wanted = needs.filter(([other]) => other === name).map(([, need]) => need);
    const mustFinish = wanted.some(({ condition }) => condition === 'service_completed_successfully');
    const isOptional = wanted.length > 0 && wanted.every(({ required }) => required === false);
    const conditions = Object.entries(dependenciesOf(service)).map(([other, { condition, required }]) => {
      const met = progress.get(other)?.[condition === 'service_started' ? 'started' : 'ready'];
      return required === false ? met?.catch(unlessInfrastructure) : met;
    });
    const started = Promise.all(conditions).then(async () => {
      signal.throwIfAborted();
      if (!process.health && wanted.some(({ condition }) => condition === 'service_healthy')) {
        throw new InputError(`service ${name} is awaited as healthy, but has no healthcheck; give it one`);
      }
      await process.start();
    });
    const ready = started.then(async () => {
      awaited.add(process);
      await (mustFinish && process instanceof Sidecar ? process.completion(signal) : process.readiness(signal));
      awaited.delete(process);
    });
    progress.set(name, { started, ready });
    steps.push(isOptional ? ready.catch(unlessInfrastructure) : ready);
  }
  await Promise.all(steps);
}

function unlessInfrastructure(error: unknown): void {
  if (!(error instanceof InputError)) throw error;
}
