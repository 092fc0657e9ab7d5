import { mainService } from '../../core/compose/harbor.ts';
import { networkOwnerOf } from '../../core/compose/project.ts';
import type { Service } from '../../core/compose/service.ts';
import { InputError } from '../../core/errors.ts';
import { EngineError } from './docker-engine.ts';
import { containerOptions, type DockerSpec, labels } from './docker-options.ts';
import type { Parts } from './docker-parts.ts';
import { hostSettings, sidecarOptions } from './docker-service-options.ts';
import { Storage } from './docker-storage.ts';
import type { Stack } from './stack.ts';

/** Makes a stack's networks, volumes and containers, `main` among them, and starts nothing. */
export async function createStack(parts: Parts, spec: DockerSpec & { stack: Stack }, imageUser: string): Promise<void> {
  const { stack, runId } = spec;
  for (const network of new Set([...stack.services.values()].flatMap(networksOf))) {
    await parts.createNetwork(parts.nameOf(network), runId);
  }
  const storage = new Storage(parts, stack);
  await storage.create(runId, spec.image);

  for (const [name, service] of stack.services) {
    const isMain = name === mainService;
    const options = isMain ? containerOptions(spec, imageUser) : sidecarOptions(service);
    const { Mounts, Tmpfs, copies } = storage.mountsOf(name);
    const networks = networksOf(service);
    const [first, ...others] = networks.map((network) => ({
      network: parts.nameOf(network),
      Aliases: aliasesOf(name, network, stack),
    }));
    const owner = networkOwnerOf(service);
    const wayOut = networks.some((network) => !stack.internal.has(network)) ? parts.wayOut : '';

    const container = parts.container(name);
    const creating = container.create({
      ...options,
      Image: isMain ? spec.image : (service.imageId ?? spec.image),
      Labels: { ...options.Labels, ...parts.labelsOf(runId), [labels.wayOut]: wayOut },
      Hostname: service.hostname ?? options.Hostname,
      HostConfig: {
        ...options.HostConfig,
        ...hostSettings(service, isMain ? spec : { cpus: null, memoryMb: null }),
        NetworkMode: first?.network ?? (owner ? `container:${parts.container(owner).name}` : 'none'),
        Mounts: [...Mounts, ...(options.HostConfig?.Mounts ?? [])],
        Tmpfs: { ...Tmpfs, ...options.HostConfig?.Tmpfs },
      },
      NetworkingConfig: first && { EndpointsConfig: { [first.network]: { Aliases: first.Aliases } } },
    });
    await creating.then(() => container.write(copies)).catch(blameSettings);
    for (const { network, Aliases } of others) await container.join(network, Aliases);
  }
  if (spec.network) await parts.setNetwork(true);
}

/** For `catch`: a refusal that no retry can mend is the Compose file's fault. */
export function blameSettings(error: unknown): never {
  const isRefusal =
    error instanceof EngineError &&
    (error.status === 400 || /unable to find (user|group)|marked read-only|setting rlimit/.test(error.message));
  throw isRefusal ? new InputError(error.message) : error;
}

function networksOf({ network_mode, networks }: Service): string[] {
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
