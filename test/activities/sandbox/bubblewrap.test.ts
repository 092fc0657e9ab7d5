import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { probeBubblewrap } from '../../../activities/sandbox/bubblewrap.ts';
import { SandboxFolder } from '../../../activities/sandbox/bubblewrap-folder.ts';
import { findToolchains, mountArguments } from '../../../activities/sandbox/bubblewrap-mounts.ts';
import { hostCommand } from '../../../activities/sandbox/host-command.ts';
import { type Sandbox, SandboxLostError } from '../../../activities/sandbox/sandbox.ts';
import { InputError } from '../../../core/errors.ts';
import { describeOn, run, shell, TestBed } from './test-bed.ts';

describeOn(['bubblewrap'], (available) => {
  const bed = new TestBed(available);
  const folderOf = ({ spec }: Sandbox): SandboxFolder =>
    new SandboxFolder(join(bed.folder, bed.installation, spec.name));

  it("shows the host's toolchains read-only, this Node among them, and holds no capability", async () => {
    const sandbox = await bed.create();
    expect(await shell(sandbox, 'node -v; [ ! -w /usr ] && [ ! -e /etc/shadow ]')).toBe(`${process.version}\n`);
    expect(await shell(sandbox, 'grep CapEff /proc/self/status')).toMatch(/\s0+\n/);
    expect(await sandbox.readFile(join(folderOf(sandbox).path, 'sandbox.json'), 999)).toEqual({ kind: 'missing' });
  });

  it('masks hidden folders and files that lie among the toolchains', async () => {
    const hidden = ['/usr/share', '/usr/share/doc', '/usr/bin/env', '/no/such/path'];
    const sandbox = await bed.create({ hidden });
    expect(await shell(sandbox, 'ls -A /usr/share; cat /usr/bin/env 2>/dev/null; true')).toBe('');
  });

  it('brings a Node from a home, and nothing that lies beside it', async () => {
    const bin = join(bed.folder, 'home/.local/bin');
    mkdirSync(bin, { recursive: true });
    copyFileSync('/bin/sh', join(bin, 'node'));
    writeFileSync(join(bin, 'private'), '');
    const toolchains = await findToolchains(join(bin, 'node'));
    const command = ['--setenv', 'PATH', toolchains.searchPath, 'node', '-c', `ls ${bin}`];
    const args = ['--unshare-all', ...(await mountArguments(toolchains, [])), ...command];
    expect(await hostCommand(available.env.PROCTOR_BWRAP_PATH ?? '', args)).toBe('node\nnpm\nnpx\n');
  });

  it('refuses an image, and a working directory among the toolchains', async () => {
    expect(await bed.backend.prepareImage(null)).toBeNull();
    await expect(bed.backend.prepareImage('python:3')).rejects.toThrow(InputError);
    await expect(bed.create({ workdir: '/usr/src/app' })).rejects.toThrow('/usr/src/app is read-only');
  });

  it('leaves no process, cgroup or file on removal, and follows no link', async () => {
    const sandbox = await bed.create();
    const outside = join(bed.folder, 'outside');
    mkdirSync(join(outside, 'kept'), { recursive: true });
    await shell(sandbox, `ln -s ${outside} link; mkdir -p a/b; chmod 0 a/b a; setsid sleep 999 &`);
    const folder = folderOf(sandbox);
    const { token = '', cgroups = [] } = (await folder.readRecord()) ?? {};
    expect(processesMounting(token)).not.toEqual([]);

    await bed.backend.remove(sandbox.spec.name);
    expect(processesMounting(token)).toEqual([]);
    expect([folder.path, ...cgroups].filter(existsSync)).toEqual([]);
    expect(readdirSync(outside)).toEqual(['kept']);
  });

  it("spares a process that has taken over a dead sandbox's pid", async () => {
    const sandbox = await bed.create();
    const folder = folderOf(sandbox);
    process.kill((await folder.livePid()) ?? Number.NaN, 'SIGKILL');
    await expect.poll(() => bed.backend.isAlive(sandbox.spec.name)).toBe(false);
    await expect(run(bed.reattach(sandbox), 'true')).rejects.toThrow(SandboxLostError);

    const bystander = spawn('sleep', ['99']);
    onTestFinished(() => void bystander.kill());
    writeFileSync(folder.infoFile, JSON.stringify({ 'child-pid': bystander.pid }));
    await bed.backend.remove(sandbox.spec.name);
    bystander.kill('SIGTERM');
    expect(await once(bystander, 'exit')).toEqual([null, 'SIGTERM']);
  });

  it('says in plain words why it cannot work', async () => {
    const refusing = join(bed.folder, 'bwrap');
    const refusal = 'bwrap: No permissions to create a new namespace';
    writeFileSync(refusing, `#!/bin/sh\necho '${refusal}' >&2; exit 1`, { mode: 0o755 });
    expect(await probeBubblewrap(refusing)).toMatch(/does not let bubblewrap create namespaces.*use Docker/);
    expect(await probeBubblewrap(join(bed.folder, 'absent'))).toContain('install the bubblewrap package');
  });
});

function processesMounting(token: string): string[] {
  return readdirSync('/proc').filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/mountinfo`, 'utf8').includes(token);
    } catch {
      return false;
    }
  });
}
