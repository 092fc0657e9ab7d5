/** A Compose service in the engine's terms. */
import type Docker from 'dockerode';
import type { Service } from '../../core/compose/service.ts';
import type { SandboxSpec } from './backend.ts';
import type { Health } from './docker-health.ts';
import { confinement, envList } from './docker-options.ts';
import type { StackService } from './stack.ts';

const MiB = 1024 * 1024;

/** What `main` and a sidecar have in common. `limits` hold where the service sets none. */
export function hostSettings(service: Service, limits: Pick<SandboxSpec, 'cpus' | 'memoryMb'>): Docker.HostConfig {
  const { limits: own, reservations } = service.deploy?.resources ?? {};
  const memory = own?.memory || service.mem_limit;
  const confined = confinement({
    cpus: own?.cpus || service.cpus || limits.cpus,
    memoryMb: memory ? memory / MiB : limits.memoryMb,
  });
  return {
    ...confined,
    PidsLimit: own?.pids || service.pids_limit || confined.PidsLimit,
    MemoryReservation: reservations?.memory ?? service.mem_reservation,
    ShmSize: service.shm_size,
    Ulimits: Object.entries(service.ulimits).map(([Name, limit]) =>
      typeof limit === 'number' ? { Name, Soft: limit, Hard: limit } : { Name, Soft: limit?.soft, Hard: limit?.hard },
    ),
    CapDrop: [...confined.CapDrop, ...service.cap_drop],
    ExtraHosts: service.extra_hosts,
    Dns: service.dns,
    DnsSearch: service.dns_search,
  };
}

export function sidecarOptions(service: StackService): Docker.ContainerCreateOptions {
  const { command, entrypoint, stop_grace_period: graceMs } = service;
  const [policy, retries = 0] = service.restart?.replace('false', 'no').split(':') ?? [];
  return {
    // The engine takes an empty list for "as in the image", and one empty word for "none".
    Entrypoint: entrypoint?.length === 0 ? [''] : (entrypoint ?? undefined),
    Cmd: command ?? undefined,
    Env: envList(service.env),
    User: service.user,
    WorkingDir: service.working_dir,
    Tty: service.tty,
    OpenStdin: service.stdin_open,
    StopSignal: service.stop_signal,
    StopTimeout: graceMs === undefined ? undefined : Math.ceil(graceMs / 1000),
    Healthcheck: { Test: ['NONE'] },
    HostConfig: {
      Init: service.init,
      ReadonlyRootfs: service.read_only,
      RestartPolicy: { Name: policy ?? 'no', MaximumRetryCount: Number(retries) },
      LogConfig: { Type: 'json-file', Config: { 'max-size': '1m', 'max-file': '2' } },
    },
  };
}

/** The service's health check, with the image's settings for what it leaves out. Undefined if there is none. */
export function healthOf(service: Service | undefined, image: Health | undefined): Health | undefined {
  const own = service?.healthcheck;
  const nanoseconds = (ms: number | undefined): number | undefined => ms && Math.round(ms * 1e6);
  const Test = own?.test ?? image?.Test;
  if (own?.disable || !Test?.length || Test[0] === 'NONE') return undefined;
  return {
    Test,
    Interval: nanoseconds(own?.interval) || image?.Interval,
    Timeout: nanoseconds(own?.timeout) || image?.Timeout,
    Retries: own?.retries || image?.Retries,
    StartPeriod: nanoseconds(own?.start_period) || image?.StartPeriod,
    StartInterval: nanoseconds(own?.start_interval) || image?.StartInterval,
  };
}
