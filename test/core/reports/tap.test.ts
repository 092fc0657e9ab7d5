import { describe, expect, test } from 'vitest';
import { parseTap } from '../../../core/reports/tap.ts';

const stream = `TAP version 13
ok 1 - has a \\# in it
not ok 2 - later # TODO
ok 3 # SKIP not here
# Subtest: cart
    ok 1 - adds
    not ok 2 - removes
      ---
      error: 'ok 3 - not a point'
      ...
    1..2
not ok 4 - cart
# Subtest: hook
    ok 1 - adds
    1..1
not ok 5 - hook
1..5
`;

describe('parseTap', () => {
  test.each(['\n', '\r\n'])('reads directives and subtests, with lines that end in %j', (end) => {
    expect(parseTap(stream.replaceAll('\n', end)).map((test) => [test.id, test.outcome, test.standsFor])).toEqual([
      ['has a # in it', 'passed', undefined],
      ['later', 'skipped', undefined],
      ['3', 'skipped', undefined],
      ['cart > adds', 'passed', undefined],
      ['cart > removes', 'failed', undefined],
      ['cart', 'failed', 'group'],
      ['hook > adds', 'passed', undefined],
      ['hook', 'failed', undefined],
    ]);
  });

  test('rejects a stream cut off at any point', () => {
    for (let length = 0; length < stream.length - 1; length += 1) {
      expect(() => parseTap(stream.slice(0, length)), stream.slice(0, length)).toThrow('cut off');
    }
  });

  test.each([
    ['1..3\nok 1\nnot ok 2\n', 'has 2 of the 3 tests'],
    ['1..2\nok 1\nok 1\n', 'not valid TAP'],
    ['1..1\nok 1\nnot ok 2\n', 'not valid TAP'],
    ['ok 1\n1..1\nnot ok 2\n', 'not valid TAP'],
    ['ok 1\n1..1\nTAP version 13\nnot ok 1\n1..1\n', 'not valid TAP'],
    ['1..1\nok 1\nBail out! no database\n', 'bails out (no database)'],
    ['<testsuite/>', 'no plan'],
  ])('rejects %j', (text, reason) => {
    expect(() => parseTap(text)).toThrow(reason);
  });

  test('finds no test in a stream that skips them all', () => {
    expect(parseTap('1..0 # SKIP no network\n')).toEqual([]);
  });

  test('knows a file that node:test reports in place of its tests', () => {
    const silent = 'ok 1 - /tests/a.test.js\n  ---\n  duration_ms: 1\n  ...\n1..1\n';
    expect(parseTap(silent)).toMatchObject([{ standsFor: 'file' }]);
  });
});
