import { readlinkSync } from 'node:fs';
import { beforeAll, expect, it, vi } from 'vitest';
import { packageRoot } from '../../../../activities/package-root.ts';
import { type Sandbox, SandboxBrokenError } from '../../../../activities/sandbox/sandbox.ts';
import { run, shell, type TestBed } from '../test-bed.ts';

export function isolationContract(bed: TestBed): void {
  let sandbox: Sandbox;
  beforeAll(async () => {
    vi.stubEnv('WORKER_ONLY', 'secret');
    sandbox = await bed.create({ memoryMb: 200 });
    vi.unstubAllEnvs();
  });

  it('has processes of its own', async () => {
    const namespace = await shell(sandbox, 'readlink /proc/self/ns/pid');
    expect(namespace).toMatch(/^pid:/);
    if (process.platform === 'linux') expect(namespace.trim()).not.toBe(readlinkSync('/proc/self/ns/pid'));
  });

  it('has no network but its own loopback', async () => {
    expect(await shell(sandbox, 'tail -n +2 /proc/net/route')).toBe('');
    expect(await shell(sandbox, 'cat /proc/net/dev')).toMatch(/^ *lo:/m);
  });

  it("inherits none of the worker's environment, in any process", async () => {
    expect(await shell(sandbox, 'env; cat /proc/[0-9]*/environ; true')).not.toContain('WORKER_ONLY');
  });

  it("does not see Proctor's files", async () => {
    expect(await sandbox.readFile(`${packageRoot}/package.json`, 1e6)).toEqual({ kind: 'missing' });
  });

  it('cannot gain privileges', async () => {
    expect(await shell(sandbox, 'cat /proc/self/status')).toMatch(/NoNewPrivs:\s+1/);
  });

  it('ends a command that outgrows the memory limit, and stays usable', async ({ skip }) => {
    skip(!(await bed.backend.enforcesLimits()), 'this machine cannot enforce limits');
    expect(await run(sandbox, 'node -e "Buffer.alloc(600e6, 1)"')).toMatchObject({ ended: 'exited', exitCode: 137 });
    expect(await shell(sandbox, 'echo alive')).toBe('alive\n');
  });

  const useEveryProcess = `python3 -c "
import _thread, time
while True:
    try: _thread.start_new_thread(time.sleep, (999,))
    except RuntimeError: time.sleep(0.01)"`;

  it('can time out a command that has taken every process', async ({ skip }) => {
    skip(!(await bed.backend.enforcesLimits()), 'this machine cannot enforce limits');
    const crowded = await bed.create();
    expect(await run(crowded, useEveryProcess, { timeoutMs: 1000 })).toMatchObject({ ended: 'timeout' });
    expect(await shell(crowded, 'echo alive')).toBe('alive\n');
  });

  // Where sh is bash, each failed fork is retried for 15 s.
  it('is broken, and not lost, while background processes hold every process', { timeout: 180_000 }, async ({
    skip,
  }) => {
    skip(!(await bed.backend.enforcesLimits()), 'this machine cannot enforce limits');
    const crowded = await bed.create();
    await run(crowded, `${useEveryProcess} &`);
    const attempt = (): Promise<unknown> => run(crowded, 'true').catch((error) => error);
    await expect.poll(attempt, { timeout: 170_000, interval: 500 }).toBeInstanceOf(SandboxBrokenError);
    expect(await bed.backend.isAlive(crowded.spec.name)).toBe(true);
  });
}
