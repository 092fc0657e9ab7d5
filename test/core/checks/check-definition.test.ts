import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { inNeedsOrder } from '../../../core/checks/check-definition.ts';
import { regexOf } from '../../../core/checks/common.ts';

const check = (id: string, ...needs: string[]): { id: string; needs: string[] } => ({ id, needs });

describe('inNeedsOrder', () => {
  test('keeps the declared order where needs allow', () => {
    const ordered = inNeedsOrder([check('z'), check('unit', 'builds'), check('builds'), check('a')]);
    expect(ordered.map(({ id }) => id)).toEqual(['z', 'builds', 'unit', 'a']);
  });

  test('puts every check once, after all that it needs', () => {
    const acyclicChecks = fc
      .array(fc.array(fc.nat()), { maxLength: 12 })
      .map((rows) => rows.map((row, index) => check(`${index}`, ...(index ? row.map((n) => `${n % index}`) : []))))
      .chain((checks) => fc.shuffledSubarray(checks, { minLength: checks.length }));
    fc.assert(
      fc.property(acyclicChecks, (checks) => {
        const ids = inNeedsOrder(checks).map(({ id }) => id);
        expect(ids.toSorted()).toEqual(checks.map(({ id }) => id).toSorted());
        return checks.every(({ id, needs }) => needs.every((need) => ids.indexOf(need) < ids.indexOf(id)));
      }),
      { seed: 1 },
    );
  });

  test.each([
    [[check('a'), check('a')], 'two checks have the id "a"'],
    [[check('builds'), check('unit', 'build')], '"unit" needs "build", which is not a check; did you mean "builds"?'],
    [[check('a', 'a')], 'check "a" needs "a", so it can never run'],
    [[check('a', 'b'), check('b', 'c'), check('c', 'b')], 'check "b" needs "c" needs "b", so it can never run'],
  ])('refuses %j', (checks, message) => {
    expect(() => inNeedsOrder(checks)).toThrow(message);
  });
});

test('an expect pattern is anchored to lines', () => {
  expect('building\nok\ndone').toMatch(regexOf('^ok$'));
});
