import fc from 'fast-check';
import { expect, test } from 'vitest';
import { judgeMutants } from '../../../core/mutation/judge-mutants.ts';
import { inTurns, spread } from '../../../core/mutation/spread.ts';

const tried = (...outcomes) =>
  outcomes.map((outcome, index) => ({
    outcome,
    mutant: { path: 'a.js', line: index + 1, original: 'a + b', fault: { text: 'a - b' } },
  }));

test('a hang is caught, and a mutant that does not build counts for nothing', () => {
  const trials = tried('caught', 'hung', 'unbuilt', 'survived', 'survived');
  expect(judgeMutants({ threshold: 0.5, partial: true }, trials)).toMatchObject({ status: 'PASS' });
  expect(judgeMutants({ threshold: 1, partial: true }, trials)).toMatchObject({ status: 'FAIL', share: 0.5 });
  const { detail, share } = judgeMutants({ threshold: 0.51, partial: false }, trials);
  expect(share).toBeUndefined();
  expect(detail).toMatch(
    'caught 2 of 4 mutants, and must catch 3; survived: "a.js" line 4, "a + b" to "a - b"; "a.js" line 5',
  );
  expect(judgeMutants({ threshold: 0.5, partial: false }, tried('unbuilt')).status).toBe('NOT_ATTEMPTED');
});

test('a threshold that is met exactly passes, whatever binary fractions make of it', () => {
  const trials = tried(...Array(7).fill('caught'), ...Array(18).fill('survived'));
  expect(judgeMutants({ threshold: 0.28, partial: false }, trials).status).toBe('PASS');
});

test('any beginning of a spread leaves no long stretch out', () => {
  fc.assert(
    fc.property(fc.nat(300), fc.nat(300), (length, taken) => {
      const items = Array.from({ length }, (_, index) => index);
      expect(spread(items).toSorted((a, b) => a - b)).toEqual(items);
      const marks = [-1, ...spread(items).slice(0, taken), length].sort((a, b) => a - b);
      return marks.slice(1).every((mark, index) => mark - marks[index] - 1 <= (2 * length) / (taken + 1));
    }),
    { seed: 1 },
  );
});

test('lists take turns', () => {
  expect(inTurns([[1, 2, 3], [], [4], [5, 6]])).toEqual([1, 4, 5, 2, 6, 3]);
});
