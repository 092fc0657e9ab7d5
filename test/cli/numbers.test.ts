import { InvalidArgumentError } from 'commander';
import { expect, test } from 'vitest';
import { number, numberOrNone } from '../../cli/numbers.ts';

test('whole and decimal numbers are read in base ten', () => {
  expect(['0', '8', '010', '0.25', '.5', '5.'].map(number)).toEqual([0, 8, 10, 0.25, 0.5, 5]);
});

test.each(['', ' ', '.', '-1', '1,5', '128,000', '1.2.3', '128k', '$5', '0x10', 'Infinity', 'NaN', 'none'])(
  '%j is refused, and not read in part',
  (text) => {
    expect(() => number(text)).toThrow(InvalidArgumentError);
  },
);

test('a number too large to hold is refused, since JSON would send it as null and clear the setting', () => {
  expect(() => numberOrNone('9'.repeat(400))).toThrow(InvalidArgumentError);
});

test('a setting that can be cleared takes "none" or a number', () => {
  expect(['none', '2'].map(numberOrNone)).toEqual(['none', 2]);
  expect(() => numberOrNone('')).toThrow(InvalidArgumentError);
});
