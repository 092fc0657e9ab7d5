import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { withDeadline } from '../../activities/awake-clock.ts';
import { ConflictError, messageOf, UnavailableError } from '../../core/errors.ts';
import { type FileLock, lockFile } from './file-lock.ts';

export interface Server {
  /** As it reads in a message, such as "the embedded database". */
  name: string;
  command: string[];
  env?: Record<string, string>;
  /** Resolves if the server answers. */
  probe(): Promise<unknown>;
  stopSignal: NodeJS.Signals;
}

interface Process {
  child: ChildProcess;
  /** Resolves to how it ended, with its last words. */
  ended: Promise<string>;
}

const predecessorMs = 3000;
const startMs = 120_000;
const stopMs = 10_000;
const probeGapMs = 20;
const firstRestartDelayMs = 100;
const longestRestartDelayMs = 10_000;

/**
 * The shell turns into the server, leaving behind a watcher that reads a pipe from this process. The pipe closes
 * however this process ends, and the watcher then kills their process group. Descriptor 3 is the lock.
 */
const tiedToParent = 'exec 4<&0; { read -r _ <&4; kill -KILL 0; } >/dev/null 2>&1 3>&- & exec "$@" </dev/null 4<&-';

/** Waits for the server of a service that was just killed to go, and refuses data that a live one is using. */
export async function lockData(path: string): Promise<FileLock> {
  const lock = await lockFile(`${path}.lock`, predecessorMs);
  if (lock) return lock;
  throw new ConflictError(`${path} is open in another process; end that one, or set PROCTOR_HOME to another folder`);
}

/**
 * Starts the server, resolves once it answers, and restarts it whenever it dies. It inherits `lock`, so that nobody
 * else opens its data while it lives, even if it outlives this process by a moment.
 */
export async function supervise(server: Server, lock: FileLock, log: Logger): Promise<{ stop(): Promise<void> }> {
  const stopping = new AbortController();
  let current = launch(server, lock, log);
  await untilServing(server, current);

  const keepAlive = async (): Promise<void> => {
    let delayMs = firstRestartDelayMs;
    for (;;) {
      const ending = await current.ended;
      if (stopping.signal.aborted) return;
      log.warn(`${server.name} ${ending}; restarting it`);
      await sleep(delayMs, undefined, { signal: stopping.signal }).catch(() => undefined);
      if (stopping.signal.aborted) return;
      current = launch(server, lock, log);
      delayMs = await untilServing(server, current).then(
        () => firstRestartDelayMs,
        () => Math.min(2 * delayMs, longestRestartDelayMs),
      );
    }
  };
  const keeping = keepAlive();

  return {
    async stop() {
      stopping.abort();
      const { child, ended } = current;
      child.kill(server.stopSignal);
      await withDeadline({ ms: stopMs, what: 'stopping' }, () => ended).catch(() => child.kill('SIGKILL'));
      await keeping;
    },
  };
}

function launch({ name, command, env }: Server, lock: FileLock, log: Logger): Process {
  const child = spawn('/bin/sh', ['-c', tiedToParent, 'proctor', ...command], {
    // Out of reach of the terminal's Ctrl-C, so that the service can shut down in order.
    detached: true,
    // No provider key, and none of the TEMPORAL_ variables that the Temporal CLI would obey.
    env: { PATH: process.env.PATH, HOME: process.env.HOME, TMPDIR: process.env.TMPDIR, ...env },
    cwd: '/',
    stdio: ['pipe', 'ignore', 'pipe', lock.descriptor],
  });
  log.debug({ serverPid: child.pid }, `starting ${name}`);

  let lastWords = '';
  if (child.stderr) {
    createInterface(child.stderr).on('line', (line) => {
      log.debug(`${name}: ${line}`);
      if (line.trim()) lastWords = `: ${line.trim()}`;
    });
  }
  const ended = once(child, 'close').then(
    ([code, signal]) => (signal ? `was ended by ${signal}` : `exited with code ${code}${lastWords}`),
    (error) => `could not be run: ${messageOf(error)}`,
  );
  return { child, ended };
}

async function untilServing({ name, probe }: Server, { child, ended }: Process): Promise<void> {
  const death = new AbortController();
  void ended.then((ending) => death.abort(new Error(`it ${ending}`)));
  const answers = (): Promise<boolean> =>
    probe().then(
      () => true,
      () => false,
    );
  try {
    await withDeadline({ ms: startMs, what: 'it', signal: death.signal }, async (signal) => {
      while (!(await answers())) await sleep(probeGapMs, undefined, { signal });
    });
  } catch (cause) {
    child.kill('SIGKILL');
    await ended;
    throw new UnavailableError(`${name} did not start: ${messageOf(cause)}`, { cause });
  }
}
