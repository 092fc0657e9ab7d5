import { setTimeout as sleep } from 'node:timers/promises';
import type Docker from 'dockerode';
import { InputError } from '../../core/errors.ts';
import { awakeMs } from '../awake-clock.ts';
import type { Container } from './docker-container.ts';

/** As an image holds it, with times in nanoseconds. */
export type Health = Docker.HealthConfig & { StartInterval?: number };

/**
 * Runs a health check on Docker's schedule until it first passes. The engine's own would run as a sandbox's first
 * process does, as root in `/`, and would count a laptop's sleep against the container.
 */
export async function awaitHealth(
  container: Container,
  health: Health | undefined,
  as: Docker.ExecCreateOptions = {},
): Promise<void> {
  const [form = 'NONE', ...words] = health?.Test ?? [];
  if (!health || form === 'NONE') return;
  const Cmd = form === 'CMD-SHELL' ? ['/bin/sh', '-c', ...words] : words;
  const ms = (nanoseconds: number | undefined, otherwise: number): number => (nanoseconds ?? 0) / 1e6 || otherwise;
  const intervalMs = ms(health.Interval, 30_000);
  const startedBy = awakeMs() + ms(health.StartPeriod, 0);

  for (let failures = 0; ; ) {
    const starting = awakeMs() < startedBy;
    await sleep(starting ? ms(health.StartInterval, Math.min(intervalMs, 5000)) : intervalMs);
    const { exitCode, output } = await container.run({ ...as, Cmd }, ms(health.Timeout, 30_000));
    if (exitCode === 0) return;
    if (awakeMs() >= startedBy && ++failures >= (health.Retries || 3)) {
      const ending = exitCode === null ? 'ran out of time' : `exited with ${exitCode}`;
      throw new InputError(
        `${container.title} never became healthy: its last check ${ending}\n${output.slice(-2000)}`.trim(),
      );
    }
  }
}
