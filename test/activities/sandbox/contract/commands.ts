import { randomBytes } from 'node:crypto';
import { beforeAll, expect, it, vi } from 'vitest';
import { outputText, type Sandbox } from '../../../../activities/sandbox/sandbox.ts';
import { InputError } from '../../../../core/errors.ts';
import { limits } from '../../../../core/limits.ts';
import { countProcesses, run, shell, type TestBed } from '../test-bed.ts';

export function commandContract(bed: TestBed): void {
  let sandbox: Sandbox;
  beforeAll(async () => {
    sandbox = await bed.create({ env: { FROM_SPEC: 'spec', BOTH: 'spec' } });
  });

  it('runs under bash in the working directory, and gives both streams in order with the exit code', async () => {
    const result = await run(sandbox, '[[ -n $BASH ]] && pwd; echo two >&2; echo three; exit 3');
    expect(result).toMatchObject({ ended: 'exited', exitCode: 3, outputBytes: 15 });
    expect(outputText(result)).toBe('/app\ntwo\nthree\n');
  });

  it("lays a job's variables over the sandbox's, for that job only", async () => {
    const env = { BOTH: `it's "$x"\né`, PATH: '/nowhere' };
    expect(await shell(sandbox, 'echo "$FROM_SPEC $BOTH $PATH"', { env })).toBe(`spec it's "$x"\né /nowhere\n`);
    expect(await shell(sandbox, 'echo $BOTH')).toBe('spec\n');
    await expect(run(sandbox, 'true', { env: { 'a b': '' } })).rejects.toThrow(InputError);
  });

  it('takes a command of any length, and reports one that does not parse', async () => {
    expect(await shell(sandbox, `wc -c <<'END'\n${'é'.repeat(200_000)}\nEND`)).toBe('400001\n');
    expect(await run(sandbox, "echo 'unclosed")).toMatchObject({ ended: 'exited', exitCode: 2 });
  });

  it('ends stdin, whether or not there is input', async () => {
    expect(await shell(sandbox, 'cat')).toBe('');
    expect(await shell(sandbox, 'cat', { stdin: new Uint8Array() })).toBe('');
  });

  it('passes exactly the input, every time', async () => {
    for (let time = 0; time < 100; time++) expect(await shell(sandbox, 'cat', { stdin: Buffer.from('x') })).toBe('x');
    const stdin = randomBytes(3_000_000);
    expect((await run(sandbox, 'cat', { stdin, keepBytes: stdin.length })).head.equals(stdin)).toBe(true);
  });

  it('does not call a real exit 124 a timeout', async () => {
    expect(await run(sandbox, 'exit 124')).toMatchObject({ ended: 'exited', exitCode: 124 });
  });

  it('asks first and then kills at a timeout, children included, and keeps the output', async () => {
    const stubborn = `(trap '' TERM; sleep 901) & timeout 999 sleep 902 &
      trap 'echo asked' TERM; echo hi; while :; do sleep 99 & wait $!; done`;
    const result = await run(sandbox, stubborn, { timeoutMs: 700 });
    expect(result).toMatchObject({ ended: 'timeout', exitCode: null });
    expect(outputText(result)).toBe('hi\nasked\n');
    expect(result.elapsedMs).toBeGreaterThanOrEqual(700);
    expect(await shell(sandbox, countProcesses('sleep 90[12]'))).toBe('0\n');
  });

  it('returns while a background child runs, and leaves it running', async () => {
    await shell(sandbox, 'sleep 903 &');
    await shell(sandbox, 'sleep 903 &');
    await expect.poll(() => shell(sandbox, countProcesses('sleep 903'))).toBe('2\n');
  });

  it('starts a command with no signal ignored', async () => {
    expect(await shell(sandbox, 'grep SigIgn /proc/self/status')).toMatch(/\s0+\n/);
  });

  it('reaps orphans', async () => {
    await shell(sandbox, '(sleep 0.01 &); (sleep 0.02 &); sleep 0.05');
    const zombies = 'grep -ls "^State:.Z" /proc/[0-9]*/status; true';
    await expect.poll(() => shell(sandbox, zombies)).toBe('');
  });

  it('reports a slow command once', async () => {
    const onSlow = vi.fn();
    await shell(sandbox, 'sleep 1', { onSlow });
    expect(onSlow).toHaveBeenCalledOnce();
  });

  it.each([
    [9, 'abcdefghi'],
    [10, 'abcdefghij'],
    [11, 'abcde\n[1 bytes omitted]\nghijk'],
  ])('counts all of %i bytes of output when it keeps 10', async (bytes, text) => {
    const result = await run(sandbox, `printf ${'abcdefghijk'.slice(0, bytes)}`, { keepBytes: 10 });
    expect([result.outputBytes, outputText(result)]).toEqual([bytes, text]);
  });

  it.each(['yes', 'while :; do yes; done'])('stops the flood from `%s`, and has room afterwards', async (flood) => {
    const result = await run(sandbox, flood);
    expect(result).toMatchObject({ ended: 'output-limit', exitCode: null });
    expect(result.outputBytes).toBeGreaterThanOrEqual(limits.outputBytes);
    expect(result.head.length + result.tail.length).toBe(limits.outputKeptBytes);
    expect(await shell(sandbox, 'echo room')).toBe('room\n');
  });

  it('ends a flood that an earlier command left in the background', async () => {
    await shell(sandbox, '(until [ -e go ]; do sleep 0.01; done; while :; do yes; : >flooded; done) &');
    await sandbox.upload('/app', [{ kind: 'folder', path: 'go', mode: 0o755 }]);
    await expect.poll(() => sandbox.readFile('flooded', 0), { timeout: 20_000 }).toMatchObject({ kind: 'file' });
    expect(await shell(sandbox, 'sleep 0.1; seq 3000 | tail -c 5000')).toHaveLength(5000);
  });

  it('replaces a bad byte and a NUL, and keeps an emoji that was written in halves', async () => {
    const result = await run(sandbox, String.raw`printf '\377\0\360\237'; sleep 0.05; printf '\230\200'`);
    expect([...result.head]).toEqual([0xff, 0, 0xf0, 0x9f, 0x98, 0x80]);
    expect(outputText(result)).toBe('\uFFFD\uFFFD😀');
  });

  it('gives well-formed text when a cut falls inside an emoji', async () => {
    const text = outputText(await run(sandbox, 'printf 😀😀😀😀', { keepBytes: 12 }));
    expect(text).toBe('😀\uFFFD\n[4 bytes omitted]\n\uFFFD\uFFFD😀');
  });
}
