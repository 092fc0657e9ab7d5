import { expect, test } from 'vitest';
import { gradeFiles } from './code-check-bed.ts';

const files = (table, submitted) => gradeFiles({ kind: 'files', ...table }, submitted);

test('a required file is that very file, and not a namesake, a folder or a link', async () => {
  const table = { require: [{ path: 'mon plan é.md', min_bytes: 5 }] };
  expect(await files(table, { 'mon plan é.md': '12345' })).toMatchObject({ status: 'PASS' });
  expect(await files(table, { 'mon plan é.md': '1234' })).toMatchObject({
    status: 'FAIL',
    detail: '"mon plan é.md" has 4 bytes, and needs 5',
  });
  expect(await files(table, { 'mon plan é.md': { link: 'README.md' } })).toMatchObject({
    status: 'FAIL',
    detail: '"mon plan é.md" is a link',
  });
  expect(await files(table, { 'mon plan é.md/a': '12345', 'b/mon plan é.md': '12345' })).toMatchObject({
    status: 'NOT_ATTEMPTED',
    detail: 'no file matches "mon plan é.md"',
  });
});

test('forbidden files, folders and links are named, unless excluded', async () => {
  const table = { forbid: ['**/*.jar', 'legacy'], exclude: ['wrapper'] };
  expect(await files(table, { 'gradle/wrapper/w.jar': '', '.git/x.jar': '' })).toMatchObject({ status: 'PASS' });
  expect(await files(table, { '.a/b.jar': '', 'c.jar': { link: 'x' }, 'legacy/d': '' })).toMatchObject({
    status: 'FAIL',
    detail: '".a/b.jar" is forbidden; "c.jar" is forbidden; "legacy" is forbidden',
  });
});

test('enough of the matching files must have the content, however they were saved', async () => {
  const submitted = {
    'a/api.json': '\uFEFF{"paths": {}}\r\n',
    'b/api.yml': '\uFEFFpaths: {}\r\n\r\n',
    'c/api.yml': '# paths:\nb: 1',
  };
  const requirement = { path: '*/api.{json,yml}', keys: ['paths'] };
  expect(await files({ require: [{ ...requirement, min_files: 2 }] }, submitted)).toMatchObject({ status: 'PASS' });
  expect(await files({ require: [{ ...requirement, min_share: 1 }] }, submitted)).toMatchObject({
    status: 'FAIL',
    detail: '"*/api.{json,yml}" needs 3 files, and has 2; "c/api.yml" has no key "paths"',
  });
});

test('a file can be asked for its text and its neighbours, and then its folder counts once', async () => {
  const table = { require: [{ path: '**/make*', min_files: 2, beside: 'src/*.c', regex: '^all:' }] };
  const top = { makefile: 'all:', 'makefile.old': 'all:', 'src/a.c': '' };
  expect(await files(table, { ...top, 'a/makefile': 'all:', 'a/src/a.c': '' })).toMatchObject({ status: 'PASS' });
  expect(await files(table, { ...top, 'a/makefile': 'all:', 'b/makefile': '', 'b/src/a.c': '' })).toMatchObject({
    detail:
      '"**/make*" needs 2 files, and has 1; "a/makefile" has no "src/*.c" beside it; "b/makefile" does not match "^all:"',
  });
});
