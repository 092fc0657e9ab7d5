import { expect, test } from 'vitest';
import { changesBetween } from '../../core/regrade.ts';
import { recordFor } from '../../core/score.ts';

const record = (id: string, status, { detail = '', share = undefined } = {}) =>
  recordFor({ id, weight: 2 }, status, detail, share);

test('a check has changed if it was gained, lost, or stands otherwise, and not if only its words differ', () => {
  const earlier = [record('same', 'PASS'), record('more', 'FAIL'), record('gone', 'PASS')];
  const later = [
    record('new', 'FAIL'),
    record('same', 'PASS', { detail: 'other' }),
    record('more', 'FAIL', { share: 0.5 }),
  ];
  expect(changesBetween(earlier, later)).toMatchObject([
    { id: 'new', before: null, after: { status: 'FAIL' } },
    { id: 'more', before: { earned: 0 }, after: { earned: 1 } },
    { id: 'gone', after: null },
  ]);
});
