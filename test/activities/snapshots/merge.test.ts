import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ancestorsOf } from '../../../activities/sandbox/paths.ts';
import { type Files, type Item, textOf, useStore } from './merge-bed.ts';

const bed = useStore();
const folder = { folder: 0o755 };
const executable = (text: string): Item => ({ text, mode: 0o755 });
const lines = (letters: string, end = '\n'): string => [...letters].map((letter) => letter + end).join('');

/** The base, two branches, and their merge, which is the same in either order. */
test.each<[string, Files, Files, Files, Files]>([
  ['different files', { x: '0', y: '0' }, { x: '1', y: '0', z: '1' }, { x: '0' }, { x: '1', z: '1' }],
  [
    'the two ends of a file',
    { x: lines('12345') },
    { x: lines('A2345') },
    { x: lines('1234B') },
    { x: lines('A234B') },
  ],
  [
    'CRLF and Latin-1',
    { x: lines('1é345', '\r\n') },
    { x: lines('Aé345', '\r\n') },
    { x: lines('1é34B', '\r\n') },
    { x: lines('Aé34B', '\r\n') },
  ],
  ['the same change', { x: '0', y: '0' }, { x: '\0', z: '1' }, { x: '\0', z: '1' }, { x: '\0', z: '1' }],
  ['a new file, and an empty one of its name', {}, { x: '' }, { x: 'b\n' }, { x: 'b\n' }],
  ['a mode and an edit', { x: '0' }, { x: executable('0') }, { x: '\0' }, { x: executable('\0') }],
  ['one new file, executable on one side', {}, { x: '1' }, { x: executable('1') }, { x: executable('1') }],
  ['empty folders', { old: folder }, { old: folder, new: { folder: 0o700 } }, {}, { new: { folder: 0o700 } }],
  ['one new folder', {}, { 'd/x': '1' }, { 'd/y': '2' }, { 'd/x': '1', 'd/y': '2' }],
  [
    'a deleted folder and a new file in it',
    { d: { folder: 0o700 }, 'd/x': '0' },
    {},
    { d: { folder: 0o700 }, 'd/x': '0', 'd/y': '1' },
    { d: { folder: 0o700 }, 'd/y': '1' },
  ],
])('%s merge cleanly', async (_, base, a, b, files) => {
  expect(await bed.merge(base, a, b)).toEqual({ files, conflicts: [] });
  expect(await bed.merge(base, b, a)).toEqual({ files, conflicts: [] });
});

test.each<[string, Files, string]>([
  ['edits of one line', { x: '0\n' }, '0\n'],
  ['new files of one name', {}, ''],
])('%s leave markers that name the subtasks', async (_, base, before) => {
  expect(await bed.merge(base, { x: 'A\n' }, { x: 'B\n' })).toEqual({
    files: { x: `<<<<<<< a\nA\n||||||| before\n${before}=======\nB\n>>>>>>> b\n` },
    conflicts: [{ path: 'x', subtasks: ['a', 'b'], detail: expect.stringContaining('markers') }],
  });
});

test.each<[string, Files, Files, Files, Files]>([
  ['a deletion and an edit', { x: '0' }, {}, { x: '1' }, { x: '1' }],
  ['an edit and a deletion', { x: '0' }, { x: '1' }, {}, { x: '1' }],
  ['binary files', { x: '\0' }, { x: '\0A' }, { x: '\0B' }, { x: '\0A', 'x~b': '\0B' }],
  [
    'binary files beside a taken name',
    { 'x~b': '0' },
    { x: '\0A', 'x~b': '0' },
    { x: '\0B', 'x~b': '0' },
    { x: '\0A', 'x~b': '0', 'x~b-2': '\0B' },
  ],
  ['links', {}, { x: { link: 'A' } }, { x: { link: 'B' } }, { x: { link: 'A' }, 'x~b': { link: 'B' } }],
  ['a file and a folder', {}, { x: 'A' }, { 'x/y': 'B' }, { 'x~merged': 'A', 'x/y': 'B' }],
  ['a folder and a file', {}, { 'x/y': 'A' }, { x: 'B' }, { 'x/y': 'A', 'x~b': 'B' }],
  [
    'a link in the way of a new file',
    { x: folder },
    { x: { link: '..' } },
    { 'x/y': 'B' },
    { 'x~merged': { link: '..' }, 'x/y': 'B' },
  ],
  [
    'a new file in the way of a link',
    { x: folder },
    { 'x/y': 'A' },
    { x: { link: '..' } },
    { 'x~merged': { link: '..' }, 'x/y': 'A' },
  ],
])('%s are a conflict of both subtasks, and nothing is dropped', async (_, base, a, b, files) => {
  expect(await bed.merge(base, a, b)).toEqual({
    files,
    conflicts: [{ path: 'x', subtasks: ['a', 'b'], detail: expect.any(String) }],
  });
});

test('what git and Python rewrite in every sandbox is no conflict', async () => {
  const made = (by: string): Files => ({ '.git/index': `\0${by}`, 'src/__pycache__/m.pyc': `\0${by}` });
  const merged = await bed.merge(made('0'), made('A'), { ...made('B'), '.git/objects/new': 'B' });
  expect(merged).toEqual({ files: { ...made('A'), '.git/objects/new': 'B' }, conflicts: [] });
});

test('three branches merge in one file, and a conflict names only those that changed its path', async () => {
  const branch = (x: string, y: string): Files => ({ x: lines(x), y });
  const { files, conflicts } = await bed.merge(
    branch('1234567', '0'),
    branch('A234567', 'A'),
    branch('123B567', '0'),
    branch('123456C', 'C'),
  );
  expect(files.x).toBe(lines('A23B56C'));
  expect(conflicts).toMatchObject([{ path: 'y', subtasks: ['a', 'c'] }]);
});

test.each(['--help', 'a "b"\\\n\tc', 'dossier/café 😀', 'x'.repeat(255), '漢'.repeat(85)])(
  'a conflict in %j says where the other version is',
  async (path) => {
    const { files, conflicts } = await bed.merge({}, { [path]: '\0A' }, { [path]: '\0B' });
    const beside: string = JSON.parse(/".*"/.exec(conflicts[0]?.detail ?? '')?.[0] ?? '""');
    expect(conflicts).toMatchObject([{ path }]);
    expect(files).toEqual({ [path]: '\0A', [beside]: '\0B' });
    expect(Buffer.byteLength(beside)).toBeLessThanOrEqual(255);
  },
);

test('no changed content is ever lost, and no file lies below a file or a link', async () => {
  const kinds = fc.constantFrom('text', 'text', 'binary', 'link', 'folder', 'deleted');
  const edits = fc.array(fc.tuple(fc.constantFrom('x', 'x/y', 'x/y/z', 'x~b', 'x~merged', 'x~merged/y'), kinds), {
    maxLength: 4,
  });
  const property = fc.asyncProperty(edits, fc.array(edits, { minLength: 2, maxLength: 3 }), async (first, others) => {
    let count = 0;
    const edited = (files: Files, list: typeof first): Files =>
      list.reduce((before, [path, kind]): Files => {
        const kept = Object.entries(before).filter(
          ([other]) => !`${other}/`.startsWith(`${path}/`) && !path.startsWith(`${other}/`),
        );
        const text = `(${count++})\n`;
        const items = { text, binary: `\0${text}`, link: { link: text }, folder };
        return Object.fromEntries(kind === 'deleted' ? kept : [...kept, [path, items[kind]]]);
      }, files);
    const base = edited({}, first);
    const branches = others.map((list) => edited(base, list));
    const { files } = await bed.merge(base, ...branches);

    const contents = Object.values(files).map(textOf).join('');
    for (const [path, item] of branches.flatMap((branch) => Object.entries(branch))) {
      if (item !== base[path]) expect(contents).toContain(textOf(item) ?? '');
    }
    expect(
      Object.keys(files)
        .flatMap(ancestorsOf)
        .filter((above) => textOf(files[above])),
    ).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test('the sessions of a wave can write to one store at once, turn after turn', async () => {
  const base = await bed.commit(null, { shared: '0' });
  const names = [...'abcdefghij'];
  const trees = names.map(async (name) => {
    let tip = base;
    for (const turn of [1, 2, 3]) tip = await bed.commit(tip, { shared: '0', [`${name}${turn}`]: name });
    return String(await bed.store.diff(base, tip)).match(/^diff .*/gm);
  });
  expect(await Promise.all(trees)).toEqual(names.map((name) => [`diff --git a/${name}3 b/${name}3`]));
});

test('the preview of a huge diff lists every file, fits its room, and leaves no git running', async () => {
  const base = await bed.commit(null, {});
  const tip = await bed.commit(base, { huge: 'a line of a generated file\n'.repeat(150_000), small: 'x\n' });
  const preview = await bed.store.preview(base, tip, 2000);
  expect(preview).toHaveLength(2000);
  expect(preview).toMatch(/huge .*\n small .*\+a line/s);
  await expect
    .poll(() => execFileSync('ps', ['-Aww', '-o', 'args='], { encoding: 'utf8' }).includes(tip), { timeout: 10_000 })
    .toBe(false);
});
