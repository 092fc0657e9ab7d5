// biome-ignore-all lint/suspicious/noTemplateCurlyInString: Compose writes its variables this way.
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseEnvFile } from '../../../core/compose/env-file.ts';
import { interpolate } from '../../../core/compose/interpolate.ts';
import { bytes, innerPath, milliseconds, words } from '../../../core/compose/values.ts';

const variables = new Map([
  ['SET', 'v'],
  ['EMPTY', ''],
]);
const lookup = (name: string) => variables.get(name);
const seeded = { seed: 1, numRuns: 200 };

describe('variables', () => {
  it.each([
    ['$SET/${SET}x$NO', 'v/vx'],
    ['${EMPTY-a}|${EMPTY:-b}|${NO-c}', '|b|c'],
    ['${SET:+a}|${EMPTY+b}|${EMPTY:+c}|${NO+d}', 'a|b||'],
    ['${NO:-${SET}x}y}', 'vxy}'],
    ['${NO:-{"a":1}}', '{"a":1}'],
    ['${SET:-${NO:?never asked}}', 'v'],
    ['$$SET $1 $(date) $', '$SET $1 $(date) $'],
  ])('make %s into %s', (text, expected) => {
    expect(interpolate(text, lookup, 'f')).toBe(expected);
  });

  it.each([
    ['${SET', 'is not a variable'],
    ['${SET/a/b}', 'is not a variable'],
    ['${EMPTY:?ask Ann}', 'f: the variable EMPTY needs a value: "ask Ann"'],
  ])('refuse %s', (text, message) => {
    expect(() => interpolate(text, lookup, 'f')).toThrow(message);
  });

  it('leave escaped text, and their own values, as they are', () => {
    const text = fc.string({ unit: fc.constantFrom(...'${}:-A ') });
    fc.assert(
      fc.property(text, text, (plain, value) => {
        expect(interpolate(`\${A}${plain.replaceAll('$', '$$$$')}`, () => value, 'f')).toBe(value + plain);
      }),
      seeded,
    );
  });
});

describe('an env_file', () => {
  const parse = (text: string) => parseEnvFile(Buffer.from(text), lookup, 'a.env');
  const file = `# notes\nA=b # c\nexport B = b#c \n\nC="x\\n\\$SET\ny" # c\nD='$SET\\n'\nE=\${A}$SET\nF=\nSET\nUNSET\n`;

  it.each([file, `\uFEFF${file.replaceAll('\n', '\r\n')}\r\n`, file.trim()])('is read as Compose reads it', (text) => {
    expect(parse(text)).toEqual({ A: 'b', B: 'b#c', C: 'x\n$SET\ny', D: '$SET\\n', E: 'bv', F: '', SET: 'v' });
  });

  it.each(['A=1\nB= "open', 'A=1\ntwo words'])('names the line that it cannot read', (text) => {
    expect(() => parse(text)).toThrow('a.env: line 2 is not NAME=VALUE');
  });
});

describe('values', () => {
  it('split a command as it was quoted', () => {
    expect(words.parse(`sh -c "a \\"b\\" && c\\n" '' d\\ e'f'`)).toEqual(['sh', '-c', 'a "b" && c\n', '', 'd ef']);
    fc.assert(
      fc.property(fc.array(fc.string()), (given) => {
        expect(words.parse(given.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' '))).toEqual(given);
      }),
      seeded,
    );
  });

  it('have units', () => {
    expect(['4.0G', '512mb', '1KiB', 7, ''].map((size) => bytes.parse(size))).toEqual([
      2 ** 32,
      2 ** 29,
      1024,
      7,
      undefined,
    ]);
    expect(['1m30s', '500ms', '1.5h', 0].map((time) => milliseconds.parse(time))).toEqual([90_000, 500, 5_400_000, 0]);
  });

  it('never give a path that leaves its folder', () => {
    expect(['./a//b/', 'a/..', 'a/../..', '~/a', '/a'].map(innerPath)).toEqual(['a/b', '.', null, null, null]);
  });
});
