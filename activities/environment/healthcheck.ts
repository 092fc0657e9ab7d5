import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Healthcheck } from '../../core/tasks/environment.ts';
import { awakeMs } from '../awake-clock.ts';
import { outputText, type Sandbox } from '../sandbox/sandbox.ts';

/** Gives null once the command has passed, or else why not. As in Docker, the start period's failures do not count. */
export async function awaitHealth(sandbox: Sandbox, check: Healthcheck, signal: AbortSignal): Promise<string | null> {
  const startPeriodEnds = awakeMs() + check.startPeriodSeconds * 1000;
  for (let failures = 0; ; ) {
    const isStarting = awakeMs() < startPeriodEnds;
    const job = { id: randomUUID(), command: check.command, timeoutMs: check.timeoutSeconds * 1000, keepBytes: 1000 };
    const result = await sandbox.run({ ...job, signal });
    if (result.exitCode === 0) return null;
    if (!isStarting && ++failures >= check.retries) {
      return `the healthcheck did not pass (${result.exitCode ?? result.ended}): ${outputText(result)}`.trim();
    }
    await sleep((isStarting ? check.startIntervalSeconds : check.intervalSeconds) * 1000, undefined, { signal });
  }
}
