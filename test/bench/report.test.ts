import { expect, test } from 'vitest';
import { exitCodeOf, judged, renderReport } from '../../bench/report.ts';

const part = (...figures) => ({ name: 'turns', figures: figures.map(judged), error: null });
const within = { name: 'a ratio', value: 0.4567, unit: '×', atMost: 0.5 };
const broken = { name: 'peers', figures: [], error: 'no engine' };

test.each([
  [{ value: 0.5, atMost: 0.5 }, 'PASS'],
  [{ value: 0.5001, atMost: 0.5 }, 'FAIL'],
  [{ value: 1, atMost: 0 }, 'FAIL'],
  [{ value: 2, atLeast: 2 }, 'PASS'],
  [{ value: 1.9, atLeast: 2 }, 'FAIL'],
  [{ value: Number.NaN, atMost: 1 }, 'FAIL'],
  [{ value: Number.POSITIVE_INFINITY, atLeast: 2 }, 'FAIL'],
  [{ value: 7 }, null],
])('the verdict on %o is %s', (figure, verdict) => {
  expect(judged({ name: 'a figure', ...figure }).verdict).toBe(verdict);
});

test('a missed bound exits with 1, and a part that was not measured with 3', () => {
  const missed = part(within, { ...within, value: 1 });
  const codes = [[part(within)], [missed], [missed, broken]].map((parts) => exitCodeOf({ machine: '', parts }));
  expect(codes).toEqual([0, 1, 3]);
});

test('each part is a table of figures, bounds and verdicts', () => {
  const parts = [part({ name: 'a turn', value: 1234.5, unit: 'ms' }, within), broken];
  expect(renderReport({ machine: 'a laptop', parts }).split('\n')).toEqual([
    'On a laptop. Every model is scripted.',
    '',
    'TURNS    MEASURED  BOUND',
    'a turn   1235 ms',
    'a ratio  0.457 ×   at most 0.5  PASS',
    '',
    'PEERS was not measured: no engine',
  ]);
});
