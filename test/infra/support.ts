import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import { build } from 'esbuild';
import { type Logger, pino } from 'pino';
import { onTestFinished } from 'vitest';
import { packageRoot } from '../../activities/package-root.ts';
import { type Config, loadConfig } from '../../infra/config.ts';

export const patiently = { timeout: 30_000, interval: 25 };

export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'proctor-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** For embedded servers on a new data folder. */
export function freshConfig(overrides: Partial<Config> = {}): Config {
  return { ...loadConfig(), home: temporaryFolder(), databaseUrl: null, temporalAddress: null, ...overrides };
}

/** A logger that notes the id of each server process as it starts. */
export function watchServers(): { log: Logger; latestPid(): number } {
  let latest: number | undefined;
  const write = (line: string): void => {
    latest = (JSON.parse(line) as { serverPid?: number }).serverPid ?? latest;
  };
  return {
    log: pino({ level: 'debug' }, { write }),
    latestPid() {
      if (latest === undefined) throw new Error('no server has started');
      return latest;
    },
  };
}

/** The ids of a process group's live members. Zombies are left out, as a container may have nobody to reap them. */
export function membersOf(group: number): number[] {
  return execFileSync('ps', ['-A', '-o', 'pid=,pgid=,stat='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, pgid, state]) => Number(pgid) === group && !state?.startsWith('Z'))
    .map(([pid]) => Number(pid));
}

/** Runs one of `processes/` in a process group of its own, until it prints its first line of JSON. */
export async function startProcess<Report>(
  name: string,
  env: NodeJS.ProcessEnv,
): Promise<{ child: ChildProcess; pid: number; report: Report }> {
  // Under the package, so that its imports resolve.
  const folder = mkdtempSync(join(packageRoot, 'dist/.test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const outfile = join(folder, `${basename(name, '.ts')}.js`);
  const entryPoints = [join(import.meta.dirname, 'processes', name)];
  await build({ entryPoints, outfile, bundle: true, packages: 'external', platform: 'node', format: 'esm' });

  const child = spawn(process.execPath, [outfile], {
    env: { ...process.env, PROCTOR_DATABASE_URL: '', TEMPORAL_ADDRESS: '', ...env },
    stdio: ['pipe', 'pipe', 'inherit'],
    detached: true,
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const [line] = await once(createInterface(child.stdout), 'line');
  return { child, pid: Number(child.pid), report: JSON.parse(line) };
}
