import { randomBytes, randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { ConflictError, InputError, messageOf } from '../core/errors.ts';
import type { Config } from './config.ts';
import { lockFile } from './embedded/file-lock.ts';

/** A process that was killed a moment ago keeps its lock until the kernel has finished with it. */
const dyingHolderMs = 1000;

/** Makes the data folder, for its owner's eyes only: it holds the token, the secret and the database's socket. */
export function prepareHome({ home }: Pick<Config, 'home'>): void {
  try {
    fs.mkdirSync(home, { recursive: true, mode: 0o700 });
    fs.accessSync(home, fs.constants.W_OK);
    fs.chmodSync(home, 0o700);
  } catch (cause) {
    const remedy = 'set PROCTOR_HOME to a folder of your own';
    throw new InputError(`the data folder ${home} cannot be written (${messageOf(cause)}); ${remedy}`, { cause });
  }
}

/** The value kept in the data folder under `name`. It is generated once, and processes that race all get the same. */
export function persistent(home: string, name: string, generate: () => string): string {
  const path = join(home, name);
  if (!fs.existsSync(path)) createWhole(home, path, `${generate()}\n`);
  return fs.readFileSync(path, 'utf8').trimEnd();
}

function createWhole(home: string, path: string, content: string): void {
  const draft = `${path}.${randomUUID()}`;
  try {
    fs.writeFileSync(draft, content, { mode: 0o600, flush: true });
    // Unlike a rename, a link never replaces the file of a process that came first.
    fs.linkSync(draft, path);
  } catch (error) {
    if (!fs.existsSync(path)) throw error;
  } finally {
    fs.rmSync(draft, { force: true });
  }
  const folder = fs.openSync(home, 'r');
  fs.fsyncSync(folder);
  fs.closeSync(folder);
}

/** Claims the data folder for this process, until it releases it or dies. */
export async function lockHome(home: string): Promise<{ release(): void }> {
  const lock = await lockFile(join(home, 'service.lock'), dyingHolderMs);
  if (lock) return lock;
  throw new ConflictError(
    `a service is already running on ${home}; end it with "proctor stop", or set PROCTOR_HOME to another folder`,
  );
}

/** Claims the first of the data folder's workers' folders that is free. A worker that is started again so gets its own back. */
export async function lockWorkerFolder(home: string): Promise<{ folder: string; release(): void }> {
  for (let number = 1; ; number += 1) {
    const folder = join(home, 'workers', String(number));
    fs.mkdirSync(folder, { recursive: true });
    const lock = await lockFile(join(folder, 'worker.lock'), dyingHolderMs / number);
    if (lock) return { folder, release: lock.release };
  }
}

/** Random bytes in hexadecimal, kept in `folder` under `name`. */
export function keptSecret(folder: string, name: string, bytes: number): string {
  return persistent(folder, name, () => randomBytes(bytes).toString('hex'));
}
