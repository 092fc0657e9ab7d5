import { setTimeout as sleep } from 'node:timers/promises';
import type Docker from 'dockerode';
import { awakeMs } from '../awake-clock.ts';
import type { CommandResult } from './backend.ts';
import { endOf } from './docker-streams.ts';

/** As an image holds it, with times in nanoseconds. */
export type Health = Docker.HealthConfig & { StartInterval?: number };

/**
 * Runs a health check on Docker's schedule until it first passes, or gives what is wrong. The engine's own would run as
 * a sandbox's first process does, as root in `/`, and would go on for as long as the container.
 */
export async function healthProblem(
  health: Health | undefined,
  run: (command: string[], ms: number) => Promise<CommandResult>,
  signal?: AbortSignal,
): Promise<string | null> {
  if (!health) return null;
  const [form, ...words] = health.Test ?? [];
  const command = form === 'CMD-SHELL' ? ['/bin/sh', '-c', ...words] : words;
  const ms = (nanoseconds: number | undefined, otherwise: number): number => (nanoseconds ?? 0) / 1e6 || otherwise;
  const intervalMs = ms(health.Interval, 30_000);
  const startedBy = awakeMs() + ms(health.StartPeriod, 0);

  for (let failures = 0; ; ) {
    const pauseMs = awakeMs() < startedBy ? ms(health.StartInterval, Math.min(intervalMs, 5000)) : intervalMs;
    await sleep(pauseMs, undefined, { signal });
    const { exitCode, output } = await run(command, ms(health.Timeout, 30_000));
    if (exitCode === 0) return null;
    if (awakeMs() >= startedBy && ++failures >= (health.Retries || 3)) {
      const ending = exitCode === null ? 'ran out of time' : `exited with ${exitCode}`;
      return `never became healthy: its last check ${ending}\n${endOf(output, 1000)}`.trim();
    }
  }
}
