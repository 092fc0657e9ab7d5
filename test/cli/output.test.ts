import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { note, oneLine, output, print, safe, table, toJson } from '../../cli/output.ts';

const range = (first: number, last: number): string[] =>
  Array.from({ length: last - first + 1 }, (_, index) => String.fromCharCode(first + index));

/** What a terminal obeys: C0 but for tab and newline, DEL, C1, and the controls of writing direction. */
const controls = [range(0, 8), range(0x0b, 0x1f), range(0x7f, 0x9f), range(0x202a, 0x202e), range(0x2066, 0x2069)]
  .flat()
  .concat('\u061c', '\u200e', '\u200f');
const hostileText = fc.string({ unit: fc.constantFrom(...controls, ...'ab \n\t😀[') });

function written(stream: NodeJS.WriteStream, act: () => void): string {
  const write = vi.spyOn(stream, 'write').mockReturnValue(true);
  act();
  const text = write.mock.calls.map(([chunk]) => chunk).join('');
  write.mockRestore();
  return text;
}

afterEach(() => {
  output.json = false;
});

describe('control characters', () => {
  test.each<[string, (text: string) => string]>([
    ['safe', safe],
    ['oneLine', oneLine],
    ['table', (text) => table([[text, text]])],
    ['toJson', (text) => toJson({ [text]: text })],
    ['note', (text) => written(process.stderr, () => note(text))],
  ])('never get through %s', (_, show) => {
    const property = fc.property(hostileText, (text) => {
      expect([...show(text)].filter((character) => controls.includes(character))).toEqual([]);
    });
    fc.assert(property, { seed: 1, examples: controls.map((control): [string] => [`a${control}b`]) });
  });

  test('are spelt out, while lines, tabs and any script stay', () => {
    expect(safe('\x1b[2JFAIL\rPASS')).toBe('\\u001b[2JFAIL\\u000dPASS');
    expect(safe('a\r\n\tb 日本語 עברית 👩‍💻')).toBe('a\n\tb 日本語 עברית 👩‍💻');
  });

  test('are still there for a program that reads the JSON', () => {
    const property = fc.property(hostileText, (text) => {
      expect(JSON.parse(toJson({ text }))).toEqual({ text });
    });
    fc.assert(property, { seed: 1 });
  });
});

test('a result is its rendering, or under --json one document', () => {
  const show = (): string => written(process.stdout, () => print({ turns: 7 }, ({ turns }) => `${turns} turns`));
  expect(show()).toBe('7 turns\n');
  output.json = true;
  expect(JSON.parse(show())).toEqual({ turns: 7 });
});

test.each([
  ['joins lines', ' a\r\n\tb ', 'a b'],
  ['keeps text that just fits', 'abcde', 'abcde'],
  ['marks a cut', 'abcdef', 'abcd…'],
  ['cuts between characters', '😀'.repeat(50), '😀😀😀😀…'],
  ['finds the text after a long blank', `${'\n'.repeat(1000)}error`, 'error'],
  ['marks a cut after a long blank', `a${' '.repeat(1000)}error`, 'a er…'],
])('oneLine %s', (_, text, line) => {
  expect(oneLine(text, 5)).toBe(line);
});

test('a table aligns cells as they are shown, on one line a row and with no trailing space', () => {
  const rows = [
    ['CHECK', 'N', 'DETAIL'],
    ['a\x07', 100, 'two\nlines'],
    ['constructor', 0, ''],
  ];
  expect(table(rows).split('\n')).toEqual([
    'CHECK        N    DETAIL',
    'a\\u0007      100  two lines',
    'constructor  0',
  ]);
  expect(table([])).toBe('');
});
