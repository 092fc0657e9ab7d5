import { fork } from 'node:child_process';
import { openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { packageRoot } from '../activities/package-root.ts';
import { Client } from '../api/client.ts';
import { InputError, UnavailableError } from '../core/errors.ts';
import { type Config, loadConfig } from '../infra/config.ts';
import { prepareHome } from '../infra/home.ts';
import { readServiceFile } from '../infra/service-file.ts';
import { note } from './output.ts';

/** What a background service tells the command that started it. */
export type StartMessage = { progress: string } | { ready: true } | { failed: string; kind: string };

/** A service that is starting or stopping holds the data folder, but does not answer. */
const waitForOtherMs = 60_000;

/** The service that is running, if there is one. */
export async function findService(config: Config = loadConfig()): Promise<Client | null> {
  if (config.url) return new Client(config.url, tokenOf(config));
  const file = readServiceFile(config.home);
  if (!file || !isRunning(file.pid)) return null;
  const client = new Client(file.url, tokenOf(config));
  try {
    await client.service(AbortSignal.timeout(10_000));
    return client;
  } catch (error) {
    // After a restart of the machine, the pid and the port may be another program's.
    if (error instanceof InputError && (await answersAsProctor(file.url))) throw error;
    return null;
  }
}

/** The running service, or else a new one in the background. */
export async function connect(config: Config = loadConfig()): Promise<Client> {
  return (await connectOrStart(config)).client;
}

export async function connectOrStart(config: Config): Promise<{ client: Client; started: boolean }> {
  let started = false;
  for (const deadline = Date.now() + waitForOtherMs; started || Date.now() < deadline; ) {
    const client = await findService(config);
    if (client) return { client, started };
    started = await startInBackground(config);
    if (!started) await sleep(500);
  }
  const pid = readServiceFile(config.home)?.pid ?? 'unknown';
  throw new UnavailableError(`a service (pid ${pid}) holds ${config.home} but does not answer; end that process`);
}

/** Says whether it did. It does not when another service holds the data folder. */
function startInBackground(config: Config): Promise<boolean> {
  prepareHome(config);
  const logFile = join(config.home, 'service.log');
  const log = openSync(logFile, 'a', 0o600);
  const child = fork(join(packageRoot, 'dist/proctor.js'), ['serve', '--background'], {
    detached: true,
    stdio: ['ignore', log, log, 'ipc'],
    execArgv: [],
  });
  return new Promise<boolean>((resolve, reject) => {
    child.on('message', (message: StartMessage) => {
      if ('progress' in message) note(message.progress);
      else if ('ready' in message) resolve(true);
      else if (message.kind === 'ConflictError') resolve(false);
      else reject(new (message.kind === 'InputError' ? InputError : UnavailableError)(message.failed));
    });
    child.on('error', reject);
    child.on('close', () => reject(new UnavailableError(`the service ended as it started; see ${logFile}`)));
  }).finally(() => {
    if (child.connected) child.disconnect();
    child.unref();
  });
}

/** Stops the service, and waits until it has gone if it is on this machine. */
export async function stopService(client: Client, config: Config): Promise<void> {
  const { pid } = await client.service();
  await client.stopService();
  while (!config.url && isRunning(pid)) await sleep(50);
}

export function tokenOf({ token, home, url }: Config): string {
  if (token) return token;
  try {
    if (!url || readServiceFile(home)?.url === new URL(url).origin)
      return readFileSync(join(home, 'token'), 'utf8').trim();
  } catch {}
  throw new InputError(`the service at ${url ?? readServiceFile(home)?.url} needs its token; set PROCTOR_TOKEN`);
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

async function answersAsProctor(url: string): Promise<boolean> {
  return (await fetch(`${url}/healthz`).catch(() => null))?.ok ?? false;
}
