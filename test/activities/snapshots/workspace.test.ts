import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, it, vi } from 'vitest';
import { type Sandbox, SandboxLostError } from '../../../activities/sandbox/sandbox.ts';
import { withProtected } from '../../../activities/snapshots/restore.ts';
import { SnapshotTooLargeError } from '../../../activities/snapshots/too-large.ts';
import { pathMatcher, Workspace } from '../../../activities/snapshots/workspace.ts';
import { limits } from '../../../core/limits.ts';
import { describeOn, TestBed } from '../sandbox/test-bed.ts';
import { Scene } from './snapshot-bed.ts';

const contents = 'find . -type f | sort | xargs grep -H ""';

describeOn(['docker', 'bubblewrap'], (available) => {
  const bed = new TestBed(available);
  let sandbox: Sandbox;
  beforeAll(async () => {
    sandbox = await bed.create();
  });

  it('gives the parent when nothing changed, also after a restart', async () => {
    const scene = await Scene.open(bed, sandbox);
    const first = await scene.turn('echo one >file');
    expect(await scene.turn('touch file', first)).toBe(first);

    const { store } = await Scene.open(bed, sandbox, { saved: scene.saved });
    expect(await new Workspace(sandbox, store, { workdir: scene.workdir, ignore: [] }).capture(first)).toBe(first);
    expect(await store.unsaved()).toEqual([]);
  });

  it('is right when the parent is not the last capture', async () => {
    const scene = await Scene.open(bed, sandbox);
    const first = await scene.turn('echo one >a');
    await scene.turn('echo two >b; rm a', first);
    const third = await scene.turn('echo three >c', first);
    await scene.workspace.restore(third);
    expect(await scene.shell(contents)).toBe('./b:two\n./c:three\n');
  });

  it('notices an edit that keeps the size and the modification time', async () => {
    const scene = await Scene.open(bed, sandbox);
    let snapshot = await scene.turn('echo 0 >file; touch -d 2020-01-01 file; sleep 0.05');
    for (const digit of [1, 2, 3, 4, 5]) {
      const next = await scene.turn(`echo ${digit} >file; touch -d 2020-01-01 file`, snapshot);
      expect(String(await scene.store.diff(snapshot, next))).toContain(`\n+${digit}\n`);
      snapshot = next;
    }
  });

  it('gives what a first capture would, whatever a turn changed in place', async () => {
    const scope = { ignore: ['*.{log,tmp}'] };
    const scene = await Scene.open(bed, sandbox, scope);
    let snapshot = await scene.turn(
      'mkdir -p d/.git; echo 0 | tee a b d/c d/.git/HEAD x.log; ln -s a link; chmod 600 b',
    );
    const changes = [
      ...['true', 'echo 1 >>a', 'sed -i s/0/2/ b d/c', 'echo 3 | tee d/.git/HEAD x.log', ': >a', 'chmod +x a'],
      ...['ln -sfn b link', 'rm link; echo 4 >link', 'chmod 700 d', 'ln -f a b', 'echo 5 >>b', 'rm b; echo 6 >b'],
      ...['mv d/c d/e', 'rm a; mkfifo a', 'rm a; mkdir a', 'chmod 0 a', 'echo 7 >b', 'chmod 755 a'],
    ];
    for (const change of changes) {
      const parent = snapshot;
      snapshot = await scene.turn(`${change}; sleep 0.03`, parent);
      const fresh = new Workspace(sandbox, scene.store, { ...scope, workdir: scene.workdir });
      expect(await fresh.capture(parent), change).toBe(snapshot);
    }
  });

  it('takes a file in again that was away while it was to be read', async () => {
    const scene = await Scene.open(bed, sandbox);
    await scene.shell('mkdir d; echo here >d/file; sleep 0.05');
    const send = sandbox.request.bind(sandbox);
    const request = vi.spyOn(sandbox, 'request').mockImplementationOnce(async (listing) => {
      const listed = await send(listing);
      await scene.shell('mv d e');
      return listed;
    });
    const without = await scene.workspace.capture(null);
    request.mockRestore();
    expect((await scene.store.readTree(without)).has('d/file')).toBe(false);
    expect((await scene.store.readTree(await scene.turn('mv e d', without))).has('d/file')).toBe(true);
  });

  it('reads and stores little more than what changed', async () => {
    const scene = await Scene.open(bed, sandbox);
    await scene.shell('mkdir many; for n in {1..300}; do echo $n >many/$n; done; chmod 444 many/*');
    await scene.shell('head -c 1000000 /dev/urandom >large');
    await sleep(100);
    const first = await scene.turn('true');
    scene.saved.length = 0;

    const request = vi.spyOn(sandbox, 'request');
    await scene.turn('echo x >>small; chmod 600 small', first);
    const replies = await Promise.all(request.mock.results.map(({ value }) => value as Promise<Buffer>));
    request.mockRestore();
    expect(Buffer.concat(replies).length).toBeLessThan(50_000);
    expect(Buffer.concat(scene.saved.map(({ content }) => content)).length).toBeLessThan(2500);
  });

  it('captures while a background process creates and deletes files', async () => {
    const scene = await Scene.open(bed, sandbox);
    const churn = 'until [ -e stop ]; do mkdir t$((++n)); seq 999 >t$n/f; rm -r t$n; done';
    let snapshot = await scene.turn(`(${churn}) &`);
    for (let turn = 1; turn <= 20; turn++) snapshot = await scene.turn(`echo ${turn} >steady`, snapshot);
    await scene.shell('touch stop');
    const copy = await Scene.open(bed, sandbox, { saved: scene.saved });
    await copy.workspace.restore(snapshot);
    expect(await copy.shell('cat steady')).toBe('20\n');
  });

  it('captures a deleted working directory as an empty one', async () => {
    const scene = await Scene.open(bed, sandbox);
    const first = await scene.turn('echo one >file');
    const second = await scene.turn('rm -r "$PWD"', first);
    expect(String(await scene.store.diff(first, second))).toContain('deleted file');
  });

  it('leaves ignored paths out of a capture, and alone in a restore', async () => {
    const ignore = ['node_modules', '*.{log,tmp}', 'build/out', '.*'];
    const scene = await Scene.open(bed, sandbox, { ignore });
    const ignored = 'node_modules/a pkg/node_modules/b run.log build/out/c .cache';
    const write = (word: string): string =>
      `mkdir -p node_modules pkg/node_modules build/out; echo ${word} | tee kept ${ignored}`;
    const first = await scene.turn(write('old'));
    expect(await scene.turn(`echo changed | tee ${ignored}`, first)).toBe(first);

    await scene.shell(`${write('new')}; mkdir -p added/node_modules; echo new | tee added/file added/node_modules/d`);
    await scene.workspace.restore(first);
    expect(await scene.shell(`cat kept ${ignored} added/node_modules/d; ls added`)).toBe(
      `old\n${'new\n'.repeat(6)}node_modules\n`,
    );
  });

  it('puts protected paths back, whether they were changed, added, deleted or linked', async () => {
    const scene = await Scene.open(bed, sandbox);
    const start = await scene.turn('mkdir tests conf; echo start | tee tests/a tests/b conf/x.ini package.json code');
    const end = await scene.turn(
      `rm -r tests/b conf code; ln package.json code; ln -s /tmp conf; mkdir deep
       echo agent | tee tests/a tests/added package.json deep/conftest.py`,
      start,
    );
    const globs = ['tests', 'package.json', 'conftest.py', 'conf/*.ini'];
    const [submitted, original] = [await scene.store.readTree(end), await scene.store.readTree(start)];
    await scene.workspace.restore(withProtected(submitted, original, pathMatcher(globs)));
    expect(await scene.shell(contents)).toBe(
      './code:agent\n./conf/x.ini:start\n./package.json:start\n./tests/a:start\n./tests/b:start\n',
    );
  });

  it('protects nothing when there are no globs', async () => {
    const scene = await Scene.open(bed, sandbox);
    const start = await scene.turn('echo start >file');
    const end = await scene.turn('echo agent | tee file added', start);
    const [submitted, original] = [await scene.store.readTree(end), await scene.store.readTree(start)];
    await scene.workspace.restore(withProtected(submitted, original, pathMatcher([])));
    expect(await scene.shell(contents)).toBe('./added:agent\n./file:agent\n');
  });

  it.each([
    ['too many bytes', `truncate -s ${limits.snapshotBytes + 1} huge`],
    ['too long a path', `for n in {1..21}; do mkdir ${'d'.repeat(200)}; cd d*; done`],
  ])('refuses %s before any content moves', async (_, command) => {
    const scene = await Scene.open(bed, sandbox);
    const addBlobs = vi.spyOn(scene.store, 'addBlobs');
    await expect(scene.turn(`echo small >a; ${command}`)).rejects.toThrow(SnapshotTooLargeError);
    expect(addBlobs).not.toHaveBeenCalled();
  });

  it('refuses too many files', async () => {
    const scene = await Scene.open(bed, sandbox);
    const workspace = new Workspace(sandbox, scene.store, { workdir: '/dev/shm/many', ignore: [] });
    const create = `import os\nfor n in range(${limits.snapshotFiles + 1}): os.mknod(str(n))`;
    await scene.shell(`mkdir /dev/shm/many; cd /dev/shm/many; python3 -c '${create}'`);
    await expect(workspace.capture(null)).rejects.toThrow(`more than ${limits.snapshotFiles} files`);
  });

  it('does not mistake a lost sandbox for an empty workspace', async () => {
    const scene = await Scene.open(bed, await bed.create());
    const first = await scene.turn('echo one >file');
    await bed.backend.remove(scene.sandbox.spec.name);
    await expect(scene.workspace.capture(first)).rejects.toThrow(SandboxLostError);
  });
});
