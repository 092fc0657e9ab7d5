import type Docker from 'dockerode';
import { assertPlainName, type SandboxSpec, sandboxDefaults } from './backend.ts';
import { idlingInit, memoryMounts } from './shell-scripts.ts';

export const labels = {
  installation: 'proctor.installation',
  name: 'proctor.sandbox',
  runId: 'proctor.run',
  user: 'proctor.user',
} as const;

const cpuPeriod = 100_000;

export function containerName(installation: string, name: string): string {
  assertPlainName(name);
  return `proctor-${installation}-${name}`;
}

/** Commands run as the image's `user`. The container itself is root's, or nothing could give that user its folders. */
export function containerOptions(
  installation: string,
  { name, runId, image, network, cpus, memoryMb }: SandboxSpec & { image: string },
  user: string,
): Docker.ContainerCreateOptions {
  const memoryBytes = Math.round((memoryMb ?? sandboxDefaults.memoryMb) * 1024 * 1024);
  return {
    name: containerName(installation, name),
    Image: image,
    Labels: { [labels.installation]: installation, [labels.name]: name, [labels.runId]: runId, [labels.user]: user },
    User: '0:0',
    Hostname: 'sandbox',
    Entrypoint: idlingInit,
    Cmd: [],
    WorkingDir: '/',
    OpenStdin: true,
    Healthcheck: { Test: ['NONE'] },
    HostConfig: {
      Init: false,
      NetworkMode: network ? 'default' : 'none',
      Memory: memoryBytes,
      MemorySwap: memoryBytes,
      CpuPeriod: cpuPeriod,
      CpuQuota: Math.round((cpus ?? sandboxDefaults.cpus) * cpuPeriod),
      PidsLimit: sandboxDefaults.processes,
      SecurityOpt: ['no-new-privileges'],
      CapDrop: ['MKNOD', 'NET_RAW'],
      Tmpfs: Object.fromEntries(memoryMounts.map(({ path, bytes }) => [path, `size=${bytes},mode=1777`])),
      LogConfig: { Type: 'none', Config: {} },
    },
  };
}
