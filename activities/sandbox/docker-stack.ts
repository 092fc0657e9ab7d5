import type Docker from 'dockerode';
import { mainService } from '../../core/compose/harbor.ts';
import { networkOwnerOf } from '../../core/compose/project.ts';
import type { Service } from '../../core/compose/service.ts';
import { InputError } from '../../core/errors.ts';
import type { Container } from './docker-container.ts';
import { EngineError } from './docker-engine.ts';
import { containerOptions, type DockerSpec, labels } from './docker-options.ts';
import type { Parts } from './docker-parts.ts';
import { hostSettings, sidecarOptions } from './docker-service-options.ts';
import { Storage } from './docker-storage.ts';
import type { Stack } from './stack.ts';

/** Makes a stack's networks, volumes and containers, `main` among them, and starts nothing. */
export async function createStack(parts: Parts, spec: DockerSpec & { stack: Stack }, imageUser: string): Promise<void> {
  const { stack, runId } = spec;
  await createNetworks(parts, stack, runId);
  const storage = new Storage(parts, stack);
  await storage.create(runId, spec.image);
  for (const [name, service] of stack.services) {
    const isMain = name === mainService;
    const options = isMain ? containerOptions(spec, imageUser) : sidecarOptions(service);
    const wayOut = networksOf(service).some((network) => !stack.internal.has(network)) ? parts.wayOut : '';
    await createService({ parts, stack, storage }, name, (each) => parts.container(each), {
      ...options,
      Image: isMain ? spec.image : (service.imageId ?? spec.image),
      Labels: { ...options.Labels, ...parts.labelsOf(runId), [labels.wayOut]: wayOut },
      HostConfig: { ...options.HostConfig, ...hostSettings(service, isMain ? spec : { cpus: null, memoryMb: null }) },
    }).catch(blameSettings);
  }
  if (spec.network) await parts.setNetwork(true);
}

export async function createNetworks(parts: Parts, stack: Stack, runId: string): Promise<void> {
  for (const network of new Set([...stack.services.values()].flatMap(networksOf))) {
    await parts.createNetwork(parts.nameOf(network), runId);
  }
}

/** Makes a service's container from `options`, with its mounts and on its networks. */
export async function createService(
  { parts, stack, storage }: { parts: Parts; stack: Stack; storage: Storage },
  name: string,
  containerOf: (service: string) => Container,
  { aliases = [], ...options }: Docker.ContainerCreateOptions & { aliases?: string[] },
): Promise<void> {
  const service = stack.services.get(name) as Service;
  const { Mounts, Tmpfs, copies } = storage.mountsOf(name);
  const [first, ...others] = networksOf(service).map((network) => ({
    network: parts.nameOf(network),
    Aliases: [...aliasesOf(name, network, stack), ...aliases],
  }));
  const owner = networkOwnerOf(service);
  const container = containerOf(name);
  await container.create({
    ...options,
    Hostname: service.hostname ?? options.Hostname,
    HostConfig: {
      ...options.HostConfig,
      NetworkMode: first?.network ?? (owner ? `container:${containerOf(owner).name}` : 'none'),
      Mounts: [...Mounts, ...(options.HostConfig?.Mounts ?? [])],
      Tmpfs: { ...Tmpfs, ...options.HostConfig?.Tmpfs },
    },
    NetworkingConfig: first && { EndpointsConfig: { [first.network]: { Aliases: first.Aliases } } },
  });
  await container.write(copies);
  for (const { network, Aliases } of others) await container.join(network, Aliases);
}

/** For `catch`: a refusal that no retry can mend is the Compose file's fault. */
export function blameSettings(error: unknown): never {
  const isRefusal =
    error instanceof EngineError &&
    (error.status === 400 || /unable to find (user|group)|marked read-only|setting rlimit/.test(error.message));
  throw isRefusal ? new InputError(error.message) : error;
}

export function networksOf({ network_mode, networks }: Service): string[] {
  const named = Object.keys(networks).sort();
  if (network_mode) return [];
  return named.length > 0 ? named : ['default'];
}

function aliasesOf(name: string, network: string, { services }: Stack): string[] {
  const { hostname, container_name, networks } = services.get(name) as Service;
  const links = [...services.values()].flatMap(({ links }) => links.map((link) => link.split(':')));
  const linked = links.filter(([target]) => target === name).map(([, alias]) => alias);
  const all = [name, hostname, container_name, ...(networks[network]?.aliases ?? []), ...linked];
  return [...new Set(all.filter((alias): alias is string => Boolean(alias)))];
}
