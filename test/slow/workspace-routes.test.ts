import { beforeAll, expect, test } from 'vitest';
import { bash, turns } from '../support/scripts.ts';
import { serviceForFile } from '../support/service.ts';

const service = serviceForFile();
const text = (bytes: ArrayBuffer) => Buffer.from(bytes).toString();
let id: string;

beforeAll(async () => {
  const model = await service.model(
    turns(
      bash('mkdir d .git; echo one > "d/é *.txt"; echo x > "d/é b.txt"; echo x > .git/HEAD; ln -s ../outside link'),
      bash('echo two > "d/é *.txt"; seq 300000 > large; printf "\\0\\377" > picture; echo last > z'),
    ),
  );
  ({ id } = await service.run({ model: model.name }));
});

test('the workspace is listed and read as it is, or as it was after a turn', async () => {
  const { client } = service;
  expect((await client.files(id, { turn: 1 })).items).toEqual([
    { path: 'd/é *.txt', kind: 'file', bytes: 4 },
    { path: 'd/é b.txt', kind: 'file', bytes: 2 },
    { path: 'link', kind: 'link', bytes: 10 },
  ]);
  expect(text(await client.file(id, { path: 'd/é *.txt', turn: 1 }))).toBe('one\n');
  expect(text(await client.file(id, { path: 'd/é *.txt' }))).toBe('two\n');
  expect(text(await client.file(id, { path: 'link' }))).toBe('../outside');
  expect([...new Uint8Array(await client.file(id, { path: 'picture' }))]).toEqual([0, 255]);
  for (const path of ['d', 'd/../z', 'absent']) await expect(client.file(id, { path })).rejects.toThrow('has no file');
});

test('changes list every file, and stop the patch before the one that would pass the limit', async () => {
  const { client } = service;
  const { files, patch } = await client.changes(id, { turn: 2 });
  expect(files.map(({ path, added }) => `${path} ${added}`)).toEqual([
    'd/é *.txt 1',
    'large 300000',
    'picture 0',
    'z 1',
  ]);
  expect(patch).toMatch(/\n-one\n\+two\n$/);
  expect((await client.changes(id, { path: 'd/é *.txt' })).patch.match(/^diff /gm)).toHaveLength(1);
  expect(text(await client.bytes(['runs', id, 'diff'], { turn: 2 }))).toMatch(/\n-one\n.*\+300000\n.*\+last\n$/s);
  await expect(client.changes(id, { turn: 9 })).rejects.toThrow('has not completed a turn 9');
  await expect(client.changes(id, { path: 'a\0' })).rejects.toThrow('NUL');
});
