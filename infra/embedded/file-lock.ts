import { closeSync, openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/**
 * The kernel holds the lock for as long as any process has the descriptor open, so a death frees it at once and a
 * freeze does not. The file is never removed: two processes could then lock different files of one name.
 */
export interface FileLock {
  /** A child that inherits this shares the lock. */
  descriptor: number;
  release(): void;
}

const retryMs = 20;

/** Null if another process still holds the lock after `patienceMs`. */
export async function lockFile(path: string, patienceMs: number): Promise<FileLock | null> {
  // Loaded late, so that a command that locks nothing loads no native code.
  const { tryLock } = await import('fs-native-extensions');
  const descriptor = openSync(path, 'a', 0o600);
  let open = true;
  const release = (): void => {
    if (open) closeSync(descriptor);
    open = false;
  };

  // Counting tries, and not reading a clock, keeps a freeze from using up the patience.
  for (let waitedMs = 0; !tryLock(descriptor); waitedMs += retryMs) {
    if (waitedMs >= patienceMs) {
      release();
      return null;
    }
    await sleep(retryMs);
  }
  return { descriptor, release };
}
