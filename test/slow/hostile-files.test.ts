import { expect, test } from 'vitest';
import { gradeFiles } from '../activities/oracle/code-check-bed.ts';

test('a regular expression that never ends fails its check, while the worker goes on', async () => {
  let ticks = 0;
  const timer = setInterval(() => ticks++, 10);
  const table = { kind: 'pattern', paths: '*.txt', forbid: [{ regex: '^(a+)+$' }], timeout_sec: 1 };
  const verdict = await gradeFiles(table, { 'a.txt': `${'a'.repeat(80)}!` });
  clearInterval(timer);
  expect(verdict).toEqual({
    status: 'FAIL',
    detail: '"a.txt" could not be examined: the limit of 2 s of processor time ran out',
  });
  expect(ticks).toBeGreaterThan(10);
});

const nested = (open, close) => open.repeat(250_000) + close.repeat(250_000);

test.each([
  ['a.json', nested('[', ']')],
  ['a.yaml', nested('[', ']')],
  ['a.toml', `a = ${nested('[', ']')}`],
  ['a.xml', nested('<a>', '</a>')],
])('a deeply nested %s fails its check', async (path, text) => {
  const table = { kind: 'files', require: [{ path, keys: ['b'] }], timeout_sec: 3 };
  expect(await gradeFiles(table, { [path]: text })).toMatchObject({
    status: 'FAIL',
    detail: expect.stringContaining(path),
  });
});

test.each([
  { kind: 'pattern', forbid: [{ rule: { kind: 'call_expression', inside: { kind: 'program', stopBy: 'end' } } }] },
  { kind: 'mutation', run: 'true' },
])('deeply nested code fails a $kind check', async (table) => {
  const code = `${'!('.repeat(400_000)}f()${')'.repeat(400_000)}`;
  const verdict = await gradeFiles({ ...table, paths: 'a.js', timeout_sec: 3 }, { 'a.js': code });
  expect(verdict).toMatchObject({ status: 'FAIL', detail: expect.stringContaining('"a.js"') });
});

test('too much to read is refused before any of it is', async () => {
  const files = Object.fromEntries(Array.from({ length: 33 }, (_, n) => [`${n}.txt`, ' '.repeat(2 * 1024 * 1024)]));
  expect(await gradeFiles({ kind: 'pattern', paths: '*', forbid: [{ text: 'a' }] }, files)).toEqual({
    status: 'FAIL',
    detail: 'the files that match are over the limit of 10000 files or 64 MiB',
  });
});
