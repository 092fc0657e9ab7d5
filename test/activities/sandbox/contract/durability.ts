import { readlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, it } from 'vitest';
import { outputText, type Sandbox, SandboxBrokenError } from '../../../../activities/sandbox/sandbox.ts';
import { run, shell, type TestBed } from '../test-bed.ts';

export function durabilityContract(bed: TestBed): void {
  let sandbox: Sandbox;
  beforeAll(async () => {
    sandbox = await bed.create();
    // Tests below signal every process that the sandbox can see.
    const host = process.platform === 'linux' ? readlinkSync('/proc/self/ns/pid') : '';
    expect((await shell(sandbox, 'readlink /proc/self/ns/pid')).trim()).not.toBe(host);
  });

  /** Starts a job and stops waiting for it after `ms`, as a dying worker would. */
  async function abandon(id: string, command: string, timeoutMs = 50_000, ms = 0): Promise<void> {
    const controller = new AbortController();
    const onSlow = (): void => void sleep(ms).then(() => controller.abort(new Error('worker gone')));
    await expect(run(sandbox, command, { id, timeoutMs, signal: controller.signal, onSlow })).rejects.toThrow('gone');
    sandbox = bed.reattach(sandbox);
  }

  it('gives the same result for a finished job, though its background child prints on', async () => {
    const command = 'echo once >>finished; echo first; (sleep 0.2; echo late) &';
    const first = await run(sandbox, command, { id: 'finished' });
    await sleep(300);
    sandbox = bed.reattach(sandbox);
    expect(await run(sandbox, command, { id: 'finished' })).toEqual(first);
    expect(await shell(sandbox, 'cat finished')).toBe('once\n');
  });

  it('awaits a job that another worker started', async () => {
    const command = 'echo once >>awaited; until [ -e release ]; do sleep 0.02; done; echo released';
    await abandon('awaited', command);
    const awaited = run(sandbox, command, { id: 'awaited' });
    await shell(sandbox, 'touch release');
    expect(outputText(await awaited)).toBe('released\n');
    expect(await shell(sandbox, 'cat awaited')).toBe('once\n');
  });

  it('starts a job once when workers race for it', async () => {
    const workers = [bed.reattach(sandbox), bed.reattach(sandbox), sandbox];
    await Promise.all(workers.map((worker) => shell(worker, 'true')));
    const job = { id: 'raced', stdin: Buffer.from('once\n') };
    const outputs = await Promise.all(workers.map((worker) => shell(worker, 'tee -a raced', job)));
    expect(outputs).toEqual(['once\n', 'once\n', 'once\n']);
    expect(await shell(sandbox, 'cat raced')).toBe('once\n');
  });

  it('carries the time spent across a restart', async () => {
    await abandon('carried', 'until [ -e carried ]; do sleep 0.02; done', 50_000, 1000);
    await shell(sandbox, 'touch carried');
    expect((await run(sandbox, '', { id: 'carried' })).elapsedMs).toBeGreaterThan(900);
  });

  it('spends no time while no worker is watching', async () => {
    const command = 'until [ -e unwatched ]; do sleep 0.02; done';
    await abandon('unwatched', command, 1500);
    await sleep(1500);
    const onSlow = (): void => void shell(sandbox, 'touch unwatched');
    expect(await run(sandbox, command, { id: 'unwatched', timeoutMs: 1500, onSlow })).toMatchObject({ exitCode: 0 });
  });

  it('forgets only the jobs that it is told to', async () => {
    const count = (id: string): Promise<string> => shell(sandbox, `echo >>${id}; wc -l <${id}`, { id });
    await Promise.all([count('a'), count('a.1')]);
    await sandbox.forget(['a', 'never-started']);
    await sandbox.forget([]);
    expect([await count('a'), await count('a.1')]).toEqual(['2\n', '1\n']);
  });

  it.each([
    ['kill -9 -1', { ended: 'killed', exitCode: null }],
    ['kill -9 0', { ended: 'killed', exitCode: null }],
    ['kill 0', { ended: 'exited', exitCode: 143 }],
    ['pkill sh; sleep 9', { ended: 'exited', exitCode: 143 }],
    ['for signal in HUP INT QUIT TERM KILL STOP; do kill -$signal 1; done', { exitCode: 0 }],
    ['rm -rf /tmp/*', { exitCode: 0 }],
    ['rm -rf /app', { exitCode: 0 }],
    ['rm -rf /app; touch /app', { exitCode: 0 }],
    ['chmod 000 /app', { exitCode: 0 }],
  ])('stays usable after `%s`', async (command, result) => {
    expect(await run(sandbox, `echo >>~/count; ${command}`)).toMatchObject(result);
    expect(await shell(sandbox, 'pwd; wc -l <~/count; rm ~/count')).toBe('/app\n1\n');
  });

  it('does not start a job again that deleted its own record', async () => {
    await run(sandbox, 'echo once >>erased; rm /.proctor/erased:*; sleep 0.5', { id: 'erased' });
    expect(await shell(sandbox, 'cat erased')).toBe('once\n');
  });

  it('counts the time of a job that writes itself a result with none', async () => {
    const command = 'sleep 1.5; echo "/none exited 0 0 0" >/.proctor/free:result';
    expect((await run(sandbox, command, { id: 'free' })).elapsedMs).toBeGreaterThan(250);
  });

  it('is broken by a job that keeps its timeout from being recorded', async () => {
    const command = "trap '' TERM; ln -s /no/where /.proctor/endless:timeout; sleep 30";
    const endless = run(await bed.create(), command, { id: 'endless', timeoutMs: 1000 });
    await expect(endless).rejects.toThrow(SandboxBrokenError);
  });

  it('is broken, and not lost, once its tools are deleted or out of reach', async () => {
    const wrecked = await bed.create();
    const wreck = run(wrecked, 'chmod 0 /; rm -rf /bin /usr/bin').then(() => run(wrecked, 'true'));
    await expect(wreck).rejects.toThrow(SandboxBrokenError);
    await expect(run(bed.reattach(wrecked), 'true')).rejects.toThrow(SandboxBrokenError);
  });
}
