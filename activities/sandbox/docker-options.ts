import type Docker from 'dockerode';
import { type SandboxSpec, sandboxDefaults } from './backend.ts';
import { guestsFolder, idlingInit, memoryMounts, stateFolder } from './shell-scripts.ts';

export const labels = {
  installation: 'proctor.installation',
  worker: 'proctor.worker',
  name: 'proctor.sandbox',
  runId: 'proctor.run',
  user: 'proctor.user',
  workdir: 'proctor.workdir',
  /** The key of the mount that a volume holds. */
  mount: 'proctor.mount',
  /** The network that leads outside, which the container joins and leaves. Empty if it never may. */
  wayOut: 'proctor.way-out',
} as const;

/** The engine's own, which sandboxes without a stack use. */
export const sharedNetwork = 'bridge';

/** With its image chosen, and its mounts in volumes. */
export type DockerSpec = SandboxSpec & { image: string; volumes: Docker.MountSettings[] };

const cpuPeriod = 100_000;

/** The container itself is root's, or nothing could give the user its folders. */
export function containerOptions(spec: DockerSpec, imageUser: string): Docker.ContainerCreateOptions {
  const { image, workdir, network } = spec;
  const mounts = memoryMounts.flatMap(({ path, bytes }) =>
    [path, path.replace(stateFolder, guestsFolder)].map((each) => [each, `size=${bytes},mode=755`]),
  );
  return {
    Image: image,
    Labels: { [labels.wayOut]: sharedNetwork, [labels.user]: spec.user || imageUser, [labels.workdir]: workdir },
    // A commit cannot unset a user, so none is set where the image has none.
    User: imageUser && '0:0',
    Hostname: 'sandbox',
    Entrypoint: idlingInit,
    Cmd: [],
    WorkingDir: '/',
    OpenStdin: true,
    Healthcheck: { Test: ['NONE'] },
    HostConfig: {
      ...confinement(spec),
      Init: false,
      NetworkMode: network ? 'default' : 'none',
      Tmpfs: Object.fromEntries(mounts),
      Mounts: spec.volumes,
      LogConfig: { Type: 'none', Config: {} },
    },
  };
}

export function envList(env: Record<string, string>): string[] {
  return Object.entries(env).map((pair) => pair.join('='));
}

export function confinement({
  cpus,
  memoryMb,
  allowsSudo,
}: Pick<SandboxSpec, 'cpus' | 'memoryMb' | 'allowsSudo'>): Docker.HostConfig {
  const memoryBytes = Math.round((memoryMb ?? sandboxDefaults.memoryMb) * 1024 * 1024);
  return {
    Memory: memoryBytes,
    MemorySwap: memoryBytes,
    CpuPeriod: cpuPeriod,
    CpuQuota: Math.round((cpus ?? sandboxDefaults.cpus) * cpuPeriod),
    PidsLimit: sandboxDefaults.processes,
    SecurityOpt: allowsSudo ? [] : ['no-new-privileges'],
    CapDrop: ['MKNOD', 'NET_RAW'],
  };
}
