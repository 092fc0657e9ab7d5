import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import type { Sandbox } from '../../../../activities/sandbox/sandbox.ts';
import { SandboxLostError } from '../../../../activities/sandbox/sandbox.ts';
import { TooLargeError } from '../../../../core/errors.ts';
import { shell, type TestBed } from '../test-bed.ts';

export function readingContract(bed: TestBed): void {
  let sandbox: Sandbox;
  const read = (path: string, maxBytes = 1000) =>
    bed.backend.readTree(sandbox.spec.name, { service: 'main', path, maxBytes });
  const file = (path: string, text: string, mode = 0o644) => ({ kind: 'file', path, mode, content: Buffer.from(text) });

  beforeAll(async () => {
    writeFileSync(join(bed.folder, 'secret'), 'host');
    sandbox = await bed.create();
    await shell(
      sandbox,
      `mkdir -p out/empty; printf 12345 >'out/é b'; ln 'out/é b' out/twin; printf x >out/-x; chmod 755 out/-x
       mkfifo out/fifo; ln -s /etc/passwd out/link; echo no >outside; ln -s /app/out short; ln -s ${bed.folder} host
       rm -f /bin/tar 2>/dev/null || true`,
    );
  });

  it('gives a folder and nothing beside it, with links as links', async () => {
    const entries = await read('/app/out/');
    expect(entries?.toSorted((left, right) => (left.path < right.path ? -1 : 1))).toEqual([
      { kind: 'folder', path: 'app/out', mode: 0o755 },
      file('app/out/-x', 'x', 0o755),
      { kind: 'folder', path: 'app/out/empty', mode: 0o755 },
      { kind: 'link', path: 'app/out/link', target: '/etc/passwd' },
      file('app/out/twin', '12345'),
      file('app/out/é b', '12345'),
    ]);
  });

  it('gives one file, under the path that was asked for', async () => {
    expect(await read('/app/short/-x')).toEqual([file('app/short/-x', 'x', 0o755)]);
  });

  it.each(['/app/none', '/none/none', '/app/outside/below', '/app/host/secret'])(
    'finds nothing at %s',
    async (path) => {
      expect(await read(path)).toBeNull();
    },
  );

  it('counts each hard link against the limit', async () => {
    expect(await read('/app/out', 11)).toHaveLength(6);
    await expect(read('/app/out', 10)).rejects.toThrow(TooLargeError);
  });

  it('reads a sandbox that has been stopped', async () => {
    await bed.backend.stopService(sandbox.spec.name, 'main');
    expect(await bed.backend.isAlive(sandbox.spec.name)).toBe(false);
    expect(await read('/app/outside')).toEqual([file('app/outside', 'no\n')]);
  });

  it('tells a lost sandbox from a missing file', async () => {
    const request = { service: 'main', path: '/app', maxBytes: 1 };
    await expect(bed.backend.readTree('never-made', request)).rejects.toThrow(SandboxLostError);
  });
}
