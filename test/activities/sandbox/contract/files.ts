import { randomBytes } from 'node:crypto';
import { beforeAll, expect, it } from 'vitest';
import type { Sandbox } from '../../../../activities/sandbox/sandbox.ts';
import { InputError } from '../../../../core/errors.ts';
import type { TreeEntry } from '../../../../core/file-tree.ts';
import { shell, type TestBed } from '../test-bed.ts';

function file(path: string, content: string | Buffer = 'new', mode = 0o644): TreeEntry {
  return { kind: 'file', path, mode, content: Buffer.from(content) };
}

export function fileContract(bed: TestBed): void {
  let sandbox: Sandbox;
  beforeAll(async () => {
    sandbox = await bed.create({ folders: ['/tests', '/logs/verifier'] });
  });

  it('has the folders that its spec names, writable', async () => {
    expect(await shell(sandbox, 'touch /tests/a /logs/verifier/b; ls /logs/verifier')).toBe('b\n');
  });

  it("uploads bytes, modes, links and empty folders, as the sandbox's user", async () => {
    const content = randomBytes(20_000_000);
    const oddPath = `-${'long/'.repeat(60)}it's "é"\n\\`;
    await sandbox.upload('/app/up', [
      file('big', content, 0o755),
      file(oddPath, 'a\r\nb'),
      file('sealed', '', 0),
      { kind: 'folder', path: 'empty', mode: 0o500 },
      { kind: 'link', path: 'link', target: '/no/such' },
    ]);
    const big = await sandbox.readFile('/app/up/big', content.length);
    expect(big.kind === 'file' && big.content.equals(content)).toBe(true);
    expect(await sandbox.readFile(`up/${oddPath}`, 4)).toEqual({ kind: 'file', content: Buffer.from('a\r\nb') });
    expect(await shell(sandbox, 'cd up; stat -c %a big sealed empty; readlink link; find . ! -user $(id -u)')).toBe(
      '755\n0\n500\n/no/such\n',
    );
  });

  it('replaces a file, a locked folder or a link, and writes through none of them', async () => {
    await shell(
      sandbox,
      `mkdir -p /tmp/outside; echo kept >/tmp/outside/file; mkdir over; cd over
       echo old >file; mkdir -p folder/deep; chmod 0 folder/deep folder; echo old >was-file
       ln -s /tmp/outside/file link; ln -s /tmp/outside was-link; ln /tmp/outside/file hard`,
    );
    const paths = ['file', 'folder', 'link', 'hard', 'was-file/file', 'was-link/file'];
    await sandbox.upload(
      '/app/over',
      paths.map((path) => file(path)),
    );
    expect(await shell(sandbox, `cd over; cat ${paths.join(' ')} /tmp/outside/*`)).toBe(`${'new'.repeat(6)}kept\n`);
  });

  it('lets a later entry replace an earlier one', async () => {
    await sandbox.upload('/app/order', [
      { kind: 'link', path: 'a', target: '/tmp' },
      ...[file('a/inner'), file('b/inner'), file('b'), file('c', 'first'), file('c', 'second')],
    ]);
    expect(await shell(sandbox, 'cd order; find . -type f | sort; cat c')).toBe('./a/inner\n./b\n./c\nsecond');
  });

  it('does nothing for an empty list', async () => {
    await sandbox.upload('/app/untouched', []);
    expect(await shell(sandbox, 'ls -A')).not.toContain('untouched');
  });

  it.each(['../outside', '/absolute', 'a/../../b', ''])('refuses to upload the path "%s"', async (path) => {
    await expect(sandbox.upload('/app', [file(path)])).rejects.toThrow(InputError);
  });

  it('reads a file up to the limit and no further', async () => {
    await shell(sandbox, 'printf 12345 >five; touch empty');
    expect(await sandbox.readFile('five', 5)).toEqual({ kind: 'file', content: Buffer.from('12345') });
    expect(await sandbox.readFile('five', 4)).toEqual({ kind: 'too-large' });
    expect(await sandbox.readFile('empty', 4)).toEqual({ kind: 'file', content: Buffer.alloc(0) });
  });

  it('reads a file on a tmpfs', async () => {
    await shell(sandbox, 'printf report >/dev/shm/report');
    expect(await sandbox.readFile('/dev/shm/report', 9)).toEqual({ kind: 'file', content: Buffer.from('report') });
  });

  it('reads nothing but regular files', async () => {
    await shell(sandbox, 'mkfifo fifo; ln -s /dev/zero endless');
    for (const path of ['fifo', 'endless', '/app', 'absent']) {
      expect(await sandbox.readFile(path, 9)).toEqual({ kind: 'missing' });
    }
  });
}
