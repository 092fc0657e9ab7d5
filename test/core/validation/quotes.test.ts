import { expect, it } from 'vitest';
import { quotedLines } from '../../../core/validation/quotes.ts';
import { codes, taskOf, validate } from './trials.ts';

const diffOf = (path, ...lines) =>
  [`diff --git a/${path} b/${path}`, `--- a/${path}`, `+++ b/${path}`, '@@', ...lines].join('\n');
const fix = diffOf(
  'lib/round.js',
  '+export function roundEven(amount, digits = 2) {',
  '-  log(amount, "was rounded");',
  '+    log(amount, "was rounded");',
  '+  const isHalf = Math.abs(amount % 1) === 0.5;',
  '+  i += 10;',
);

it('finds a line of the fix, however it is spaced or wrapped', () => {
  const instruction = 'Use `const isHalf =\r\n  Math.abs(amount%1) === 0.5` first.';
  expect(quotedLines(instruction, fix)).toEqual(['const isHalf = Math.abs(amount % 1) === 0.5;']);
  const report = validate({}, { task: taskOf({ instruction }), diff: fix });
  expect([report.verdict, codes(report.warnings)]).toEqual(['valid', ['instruction-quotes-solution']]);
});

it('finds a short line if it is the whole fix', () => {
  expect(quotedLines('It should return a + b.', diffOf('a.py', '-    return a - b', '+    return a + b'))).toHaveLength(
    1,
  );
});

it.each([
  ['a required signature', 'Add `export function roundEven(amount, digits = 2)`.', fix],
  ['a line that was there already', 'Keep log(amount, "was rounded").', fix],
  ['a short line among others', 'Step with i += 10.', fix],
  ['an example that became a test', 'assert round_even(2.5) == 2', diffOf('test_a.py', '+assert round_even(2.5) == 2')],
  ['text that is not code', 'Write total = 12 (in cents)', diffOf('out.txt', '+total = 12 (in cents)')],
])('lets an instruction give %s', (_, instruction, diff) => expect(quotedLines(instruction, diff)).toEqual([]));
