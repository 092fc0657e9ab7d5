import { describe, expect, test } from 'vitest';
import { findCanaries } from '../../../core/reports/canary.ts';

const result = (id: string, outcome, more = {}) => ({ id, aliases: [], outcome, ...more });
const [passes, fails] = [result('a', 'passed'), result('b', 'failed')];
const expected = result('bcdf', 'skipped', { failedAsExpected: true });
const due = { token: 'bcdf', isDue: true, isPromised: false, isTripped: false };

describe('findCanaries', () => {
  test.each([
    ['it fails', [passes, result('bcdf', 'failed')], {}, false],
    ['it fails as a todo', [passes, expected], {}, false],
    ['it was never taken up', [passes], { isDue: false }, true],
    ['a failure may have stopped the runner', [passes, fails], {}, false],
    ['nothing passed', [], { isPromised: true }, true],
  ])('finds no fault when %s', (_, cases, traces, isLog) => {
    const own = cases.filter(({ id }) => id !== 'bcdf');
    expect(findCanaries(cases, { ...due, ...traces }, isLog)).toMatchObject({ caught: null, cases: own });
  });

  test.each([
    ['passed', [result('bcdf', 'passed')], { isDue: false }],
    ['was not reported as failed', [result('bcdf', 'skipped')], {}],
    ['was not reported as failed', [expected], {}],
    ['is missing', [passes], {}],
    ['is missing', [passes, fails], { isPromised: true }],
    ['a false assertion', [result('bcdf', 'failed')], { isTripped: true }],
  ])('says of a rigged runner: %s (%#)', (how, cases, traces) => {
    expect(findCanaries(cases, { ...due, ...traces }, true).caught).toContain(how);
  });
});
