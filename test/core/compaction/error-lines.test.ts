import fc from 'fast-check';
import { expect, test } from 'vitest';
import { extractErrorLines } from '../../../core/compaction/error-lines.ts';

const noise = (line: string): string =>
  Array.from({ length: 400 }, (_, index) => `${line.replace('#', `${index}`)}\n`).join('');
const around = (middle: string, line = 'compiling unit #'): string =>
  `first\n${noise(line)}${middle}\n${noise(line)}last`;

test.each([
  "src/a.ts(3,1): error TS2304: Cannot find name 'x'.",
  'Traceback (most recent call last):',
  'E   assert 1 == 2',
  'FAILED tests/test_a.py::test_b',
  'not ok 7 - rounds half to even',
  '  ✖ rounds half to even',
  "thread 'main' panicked at src/main.rs:2:5",
  'npm ERR! code 1',
  'sh: 1: pnpm: not found',
  '\u001b[31mFAIL\u001b[0m a.test.js\r',
  'Tests: 1 failed, 40 passed',
])('%j survives between the head and the tail', (line) => {
  const lines = extractErrorLines(around(line), 1200).split('\n');
  expect([lines[0], lines.at(-1)]).toEqual(['first', 'last']);
  expect(lines).toContain(line);
});

test.each([
  'warning: the same error again',
  'ok # - reports an error',
  '  ✔ fails on input #',
  'tests/test_errors.py::test_# PASSED [ 10%]',
  'test errors::case_# ... ok',
  '--- PASS: TestError# (0.00s)',
])('hundreds of lines like %j do not crowd out the failure', (line) => {
  const failure = `AssertionError: expected ${'1, '.repeat(30)}to be empty`;
  expect(extractErrorLines(around(failure, line), 1200)).toContain(failure);
});

test('of one huge line, the part around the error is kept', () => {
  expect(extractErrorLines(`${'a'.repeat(9000)} TypeError: x ${'b'.repeat(9000)}`, 1200)).toContain('TypeError: x');
});

test('an extract fits, holds no half of a character, and is the text itself if that fitted', () => {
  const piece = fc.tuple(fc.constantFrom('a', '😀', '\n', 'error ', 'ok\n', 'fail\r\n'), fc.nat(500), fc.nat(99));
  const property = fc.property(
    fc.array(piece, { size: 'medium' }),
    fc.integer({ min: 200, max: 10_000 }),
    (pieces, longest) => {
      const text = pieces.map(([unit, count, tag]) => unit.repeat(count) + tag).join('');
      const extract = extractErrorLines(text, longest);
      expect(extract.length).toBeLessThanOrEqual(longest);
      expect(extract.isWellFormed()).toBe(true);
      expect(extract === text).toBe(text.length <= longest);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 200 });
});
