import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, expect, it, onTestFinished, vi } from 'vitest';
import { type PackFile, SnapshotStore } from '../../../activities/snapshots/store.ts';
import { contentOf, type Tree } from '../../../activities/snapshots/tree.ts';

const scratch = mkdtempSync(join(tmpdir(), 'proctor-store-'));
afterAll(() => rmSync(scratch, { recursive: true }));
afterEach(() => vi.unstubAllEnvs());

async function open(stored: PackFile[] = [], folder = join(scratch, randomUUID())): Promise<SnapshotStore> {
  const store = await SnapshotStore.open(folder, stored);
  onTestFinished(() => store.close());
  return store;
}

async function commit(store: SnapshotStore, parent: string | null, files: Record<string, string>): Promise<string> {
  const contents = Object.entries(files).map(([path, text]) => [path, Buffer.from(text, 'latin1')] as const);
  await store.addBlobs(contents.map(([, bytes]) => bytes));
  const tree: Tree = new Map(
    contents.map(([path, bytes]) => [path, { kind: 'file', mode: 0o644, ...contentOf(bytes) }]),
  );
  return store.writeTree(parent, tree);
}

it('offers a pack until it is marked as saved', async () => {
  const store = await open();
  await commit(store, null, { a: 'one' });
  const neverSaved = await store.unsaved();
  const second = await commit(store, null, { a: 'one', b: 'two' });
  const packs = await store.unsaved();
  expect(packs).toHaveLength(4);
  expect(packs).toEqual(expect.arrayContaining(neverSaved));
  store.markSaved(packs);
  expect(await store.unsaved()).toEqual([]);
  expect([...(await (await open(packs)).readTree(second)).keys()]).toEqual(['a', 'b']);
});

it('forgets what was not saved when it is reopened', async () => {
  const folder = join(scratch, 'reopened');
  const store = await open([], folder);
  const snapshot = await commit(store, null, { a: 'one' });
  await store.close();
  const reopened = await open([], folder);
  await expect(reopened.readTree(snapshot)).rejects.toThrow();
  expect(await commit(reopened, null, { a: 'one' })).toBe(snapshot);
  expect(await reopened.unsaved()).toHaveLength(2);
});

it('keeps snapshots apart that are written at the same time', async () => {
  const store = await open();
  const names = ['a', 'b', 'c', 'd'];
  const snapshots = await Promise.all(names.map((name) => commit(store, null, { [name]: name })));
  const trees = await Promise.all(snapshots.map((snapshot) => store.readTree(snapshot)));
  expect(trees.map((tree) => [...tree.keys()].join())).toEqual(names);
});

it('carries on after git has died', async () => {
  const store = await open();
  const first = await commit(store, null, { a: 'one' });
  const unknownBlob: Tree = new Map([['b', { kind: 'file', mode: 0o644, blob: 'f'.repeat(40), size: 1 }]]);
  await expect(store.writeTree(first, unknownBlob)).rejects.toThrow('git fast-import ended');
  const second = await commit(store, first, { a: 'two' });
  expect(String(await (await open(await store.unsaved())).diff(first, second))).toContain('+two');
});

it('gives a patch that reproduces binary files and line endings exactly', async () => {
  const store = await open();
  const files = { binary: '\0\xff\x01\x02', 'crlf file': 'a\r\nb' };
  const patch = await store.diff(await commit(store, null, {}), await commit(store, null, files));
  const folder = mkdtempSync(join(scratch, 'apply-'));
  execFileSync('git', ['apply', '--whitespace=nowarn'], { cwd: folder, input: patch, env: { PATH: process.env.PATH } });
  for (const [path, text] of Object.entries(files)) expect(readFileSync(join(folder, path), 'latin1')).toBe(text);
});

it("diffs only ordinary files that changed, whatever the workspace's attributes and the user's settings", async () => {
  mkdirSync(join(scratch, 'git'));
  writeFileSync(join(scratch, 'git/attributes'), '* -diff\n');
  writeFileSync(join(scratch, '.gitconfig'), '[core]\nbigFileThreshold = 1\n');
  vi.stubEnv('HOME', scratch);
  vi.stubEnv('XDG_CONFIG_HOME', scratch);
  const store = await open();
  const start = { '.gitattributes': '* -diff\n', 'edited-by-setup': 'setup\n' };
  const from = await commit(store, null, { ...start, 'src/a': 'one\n', '.git/HEAD': 'one\n' });
  const to = await commit(store, from, { ...start, 'src/a': 'two\n', '.git/HEAD': 'two\n' });
  expect(String(await store.diff(from, to)).replace(/^index .*\n/m, '')).toBe(
    'diff --git a/src/a b/src/a\n--- a/src/a\n+++ b/src/a\n@@ -1 +1 @@\n-one\n+two\n',
  );
});

it('refuses a stored name that is not a pack, and an id that is not a snapshot', async () => {
  await expect(open([{ name: '../../config', content: Buffer.alloc(0) }])).rejects.toThrow('not the name of a pack');
  await expect((await open()).diff('--output=file', 'HEAD')).rejects.toThrow('not the id of a snapshot');
});
