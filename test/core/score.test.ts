import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { CheckRecord, CheckStatus } from '../../core/check.ts';
import { accountFor, recordFor, score, unmetNeed } from '../../core/score.ts';

function record(id: string, status: CheckStatus, weight = 1, share?: number): CheckRecord {
  return recordFor({ id, weight }, status, '', share);
}

function recordsWith(...statuses: CheckStatus[]): fc.Arbitrary<CheckRecord[]> {
  const hundredths = fc.integer({ min: 1, max: 10_000 });
  return fc
    .array(fc.tuple(fc.constantFrom(...statuses), hundredths), { minLength: 1 })
    .map((checks) => checks.map(([status, weight], index) => record(`check-${index}`, status, weight / 100)));
}

const measured = recordsWith('PASS', 'FAIL', 'NOT_ATTEMPTED');

describe('a score', () => {
  test.each([
    ['PASS', { earned: 4, possible: 4, percent: 100, partialPercent: null, passed: true }],
    ['FAIL', { earned: 1, possible: 4, percent: 25, partialPercent: null, passed: false }],
    ['NOT_ATTEMPTED', { earned: 1, possible: 4, percent: 25, partialPercent: null, passed: false }],
    ['SKIPPED', { earned: 1, possible: 1, percent: null, partialPercent: 100, passed: null }],
    ['INFRA', { earned: 1, possible: 1, percent: null, partialPercent: 100, passed: null }],
  ] as const)('counts a %s of weight 3 beside a PASS of weight 1', (status, expected) => {
    expect(score([record('a', 'PASS'), record('b', status, 3)])).toMatchObject(expected);
  });

  test('gives a fractional reward its share, which is not a pass', () => {
    expect(score([record('reward', 'FAIL', 4, 0.75)])).toMatchObject({ earned: 3, percent: 75, passed: false });
  });

  test('has no percentage of either kind when nothing was measured', () => {
    const nothing = { earned: 0, possible: 0, percent: null, partialPercent: null, passed: null };
    expect(score([record('a', 'SKIPPED'), record('b', 'INFRA')])).toMatchObject(nothing);
    expect(score([])).toMatchObject(nothing);
  });

  test('is only partial when infrastructure stopped the agent, even if every check passed', () => {
    const partial = { earned: 1, possible: 1, percent: null, partialPercent: 100, passed: null };
    expect(score([record('a', 'PASS')], { cutShort: true })).toMatchObject(partial);
  });

  test('adds decimal weights as they were written', () => {
    const records = [record('a', 'PASS', 0.1), record('b', 'PASS', 0.2), record('c', 'FAIL', 0.7)];
    expect(score(records)).toMatchObject({ earned: 0.3, possible: 1, percent: 30 });
  });

  test('is 100 and passed exactly when every check passed', () => {
    const property = fc.property(measured, (records) => {
      const allPassed = records.every(({ status }) => status === 'PASS');
      const { percent, passed } = score(records);
      expect(percent).toBeGreaterThanOrEqual(0);
      expect(percent).toBeLessThanOrEqual(100);
      expect([percent === 100, passed]).toEqual([allPassed, allPassed]);
    });
    fc.assert(property, { seed: 1 });
  });

  test('turns partial, and keeps its figures, when unmeasured checks are added', () => {
    const property = fc.property(measured, recordsWith('SKIPPED', 'INFRA'), (records, unmeasured) => {
      const whole = score(records);
      const partial = { ...whole, percent: null, partialPercent: whole.percent, passed: null };
      expect(score([...unmeasured, ...records])).toEqual(partial);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('the account', () => {
  test('has the declared checks in order, a FAIL for one with no record, and no others', () => {
    const declared = [
      { id: 'a', weight: 3, category: 'core' },
      { id: 'b', weight: 1 },
    ];
    expect(accountFor(declared, [record('extra', 'PASS', 50), record('b', 'PASS')])).toMatchObject([
      { id: 'a', status: 'FAIL', weight: 3, earned: 0, category: 'core' },
      { id: 'b', status: 'PASS', weight: 1, earned: 1 },
    ]);
  });

  test("keeps a check's first verdict", () => {
    const records = [record('a', 'FAIL'), record('a', 'PASS')];
    expect(accountFor([{ id: 'a', weight: 1 }], records)).toMatchObject([{ status: 'FAIL' }]);
  });

  test('keeps its denominator, and never gains, when records are lost', () => {
    const withLosses = measured.chain((all) => fc.tuple(fc.constant(all), fc.shuffledSubarray(all)));
    const property = fc.property(withLosses, ([all, kept]) => {
      const after = score(accountFor(all, kept));
      expect(after.possible).toBe(score(all).possible);
      expect(after.percent).toBeLessThanOrEqual(Number(score(all).percent));
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('a check with needs', () => {
  const check = { id: 'tests', weight: 2, needs: ['a', 'b'] };

  test('may run when they passed, whatever other checks did', () => {
    expect(unmetNeed(check, [record('a', 'PASS'), record('b', 'PASS'), record('other', 'FAIL')])).toBeNull();
  });

  test.each([
    ['FAIL', 'NOT_ATTEMPTED'],
    ['NOT_ATTEMPTED', 'NOT_ATTEMPTED'],
    ['SKIPPED', 'SKIPPED'],
    ['INFRA', 'INFRA'],
  ] as const)('whose need is %s is %s, and names the need', (need, status) => {
    const unmet = unmetNeed(check, [record('a', 'PASS'), record('b', need)]);
    expect(unmet).toMatchObject({ id: 'tests', weight: 2, earned: 0, status, detail: expect.stringContaining('"b"') });
  });

  test('stays in the denominator when one need failed and an outage took another', () => {
    expect(unmetNeed(check, [record('a', 'INFRA'), record('b', 'FAIL')])?.status).toBe('NOT_ATTEMPTED');
    expect(unmetNeed(check, [record('a', 'FAIL'), record('b', 'INFRA')])?.status).toBe('NOT_ATTEMPTED');
  });
});
