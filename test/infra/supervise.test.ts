import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { lockFile } from '../../infra/embedded/file-lock.ts';
import { lockData, supervise } from '../../infra/embedded/supervise.ts';
import { membersOf, patiently, startProcess, temporaryFolder, watchServers } from './support.ts';

/** Supervises a shell script, which counts as serving once it has written to the file named by `$0`. */
async function superviseScript(script: string): Promise<{ data: string; release(): void }> {
  const data = join(temporaryFolder(), 'data');
  const { log } = watchServers();
  const lock = await lockData(data);
  onTestFinished(lock.release);
  const command = ['sh', '-c', script, data];
  const server = await supervise(
    { name: 'it', command, probe: () => readFile(data), stopSignal: 'SIGTERM' },
    lock,
    log,
  );
  onTestFinished(server.stop);
  return { data, release: lock.release };
}

test("both servers outlast the terminal's Ctrl-C, and end when the service is killed", async () => {
  const { child, pid, report } = await startProcess<number[]>('servers.ts', { PROCTOR_HOME: temporaryFolder() });
  expect(report).toHaveLength(2);

  process.kill(-pid, 'SIGINT');
  await once(child.stdout ?? child, 'data');
  expect(report.flatMap(membersOf)).toEqual(expect.arrayContaining(report));

  child.kill('SIGKILL');
  await expect.poll(() => report.flatMap(membersOf), patiently).toEqual([]);
});

test('a server holds the lock on its data by itself', async () => {
  const { data, release } = await superviseScript('touch "$0"; exec sleep 60');
  release();
  expect(await lockFile(`${data}.lock`, 0)).toBeNull();
});

test('a server inherits no provider key', async () => {
  vi.stubEnv('OPENAI_API_KEY', 'hunter2');
  const { data } = await superviseScript('env > "$0.draft"; mv "$0.draft" "$0"; exec sleep 60');
  expect(await readFile(data, 'utf8')).toMatch(/^(?!.*hunter2).*PATH=/s);
});

test('a server that cannot start is reported with its last words', async () => {
  await expect(superviseScript('echo "disk full" >&2; exit 7')).rejects.toThrow(/exited with code 7: disk full/);
});
