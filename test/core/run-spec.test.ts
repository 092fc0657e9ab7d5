import { describe, expect, test } from 'vitest';
import { parseInput } from '../../core/parse.ts';
import { type RunSpec, runSpecSchema } from '../../core/run-spec.ts';

function parse(options: object): RunSpec {
  return parseInput(runSpecSchema, { task: 'ledger', ...options }, 'spec');
}

describe('files', () => {
  test('may be nested, hidden, empty, or named like a neighbour', () => {
    const paths = ['AGENTS.md', '.config/a b/é.txt', '..a', 'doc', 'docs/a', 'constructor/a', 'x'.repeat(255)];
    const files = Object.fromEntries(paths.map((path) => [path, '']));
    expect(parse({ files }).files).toEqual(files);
  });

  test.each(['', '.', '..', '/etc/passwd', '../a', 'a/../../b', 'a/../b', './a', 'a//b', 'a/', 'a\0b'])(
    'refuse the path %j',
    (path) => {
      expect(() => parse({ files: { [path]: 'text' } })).toThrow('must be a path inside the folder');
    },
  );

  test.each([
    ['a name of 256 bytes in 128 characters', 'é'.repeat(128)],
    ['a path of 1,025 characters', `${'a/'.repeat(512)}a`],
  ])('refuse %s', (_, path) => {
    expect(() => parse({ files: { [path]: 'text' } })).toThrow('is too long a path');
  });

  test('cannot lie below another file, in either order', () => {
    expect(() => parse({ files: { a: '', 'a/b/c': '' } })).toThrow('lies below "a"');
    expect(() => parse({ files: { 'a/b/c': '', 'a/b': '' } })).toThrow('lies below "a/b"');
  });

  test('hold only text', () => {
    expect(() => parse({ files: { 'package.json': { name: 'a' } } })).toThrow('must be text, not an object');
  });
});

describe('systemPrompt', () => {
  test.each([{ append: 'Be brief.' }, { replace: 'Be brief.' }, { replace: '' }])('takes %j', (systemPrompt) => {
    expect(parse({ systemPrompt }).systemPrompt).toEqual(systemPrompt);
  });

  test.each([
    [{}, 'needs either append or replace'],
    [{ append: '', replace: 'b' }, 'needs either append or replace'],
    [{ apend: 'a' }, 'unknown key "apend"; did you mean "append"?'],
    ['Be brief.', 'must be an object, not text'],
  ])('refuses %j', (systemPrompt, cause) => {
    expect(() => parse({ systemPrompt })).toThrow(cause);
  });
});
