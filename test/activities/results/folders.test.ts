import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { packResult, unpackResult } from '../../../activities/results/archive.ts';
import { archiveOf, findResults } from '../../../activities/results/read-folder.ts';
import { ResultWriter } from '../../../activities/results/write-folder.ts';
import { Home } from '../../support/home.ts';

const home = new Home();
afterAll(() => home.remove());

const folderOf = (files: Record<string, string>) =>
  new Map(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)]));
const resultOf = (log: string) => {
  const manifest = { format: 'proctor-result', version: 1, checksums: { run: '', definition: '', log }, masked: [] };
  return folderOf({ 'manifest.json': JSON.stringify(manifest), 'README.md': 'Ours.', 'checks/01-a.txt': 'ok' });
};

test('runs are found below what unzipping added, broken ones included and litter left out', async () => {
  const root = home.folder('download', {
    'results/results/renamed (1)/snapshots.pack': '',
    'results/run-broken/README.md': '',
    'results/run-packed.tar.gz': '',
    'results/notes/run.json': '',
    '__MACOSX/results/run-litter/._run.json': '',
    '.git/run-hidden/snapshots.pack': '',
  });
  expect((await findResults(root)).map((path) => relative(root, path))).toEqual([
    'results/results/renamed (1)',
    'results/run-broken',
    'results/run-packed.tar.gz',
  ]);
});

test('an export adds what its folder lacks, keeps edits, and leaves the folder of another run alone', async () => {
  const folder = join(home.scratch, 'out/run-1');
  const write = (log: string) => new ResultWriter().write(folder, resultOf(log));
  expect([await write('a'), await write('a')]).toEqual(['exported', 'present']);

  rmSync(join(folder, 'checks'), { recursive: true });
  home.folder('out/run-1', { 'README.md': 'Theirs.' });
  await expect(write('b')).rejects.toThrow('exists and is not this export');
  expect(await write('a')).toBe('exported');
  const texts = ['README.md', 'checks/01-a.txt'].map((file) => readFileSync(join(folder, file), 'utf8'));
  expect(texts).toEqual(['Theirs.', 'ok']);
  expect(readdirSync(join(folder, '..'))).toEqual(['run-1']);
});

test('an archive holds one run, at any depth, and no path that leads out', async () => {
  const unpack = async (files) => unpackResult(await packResult('top', folderOf(files)));
  expect([...(await unpack({ 'a/manifest.json': '', 'a/._manifest.json': '' })).keys()]).toEqual(['manifest.json']);
  await expect(unpack({ 'a/manifest.json': '', 'b/manifest.json': '' })).rejects.toThrow('more than one run');
  await expect(unpack({ '../../x': '' })).rejects.toThrow('leads out of the archive');
  await expect(unpackResult(Buffer.from('PK\x03\x04'))).rejects.toThrow('not a whole tar.gz');
  await expect(archiveOf(join(home.folder('zipped', { 'a.zip': 'PK' }), 'a.zip'))).rejects.toThrow('unpack it');
});
