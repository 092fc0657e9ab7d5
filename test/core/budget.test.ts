import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addSpend, metersOf, nothingSpent, shareOf } from '../../core/budget.ts';

const count = fc.integer({ min: 1, max: 33 });

test('a session gets what remains divided by the sessions still to run, and no limit that the run lacks', () => {
  const spent = { turns: 10, tokens: 5000, seconds: 20, usd: 1 };
  expect(shareOf({ turns: 100, seconds: 30, usd: 2 }, spent, 4)).toEqual({ turns: 22, seconds: 2.5, usd: 0.25 });
});

test('the last few turns go one to a session', () => {
  expect([0, 1, 2].map((index) => shareOf({ turns: 2 }, nothingSpent, 3, index).turns)).toEqual([1, 1, 0]);
});

test('shares are never negative and never add up to more than remains', () => {
  const property = fc.property(fc.integer({ min: 1, max: 200 }), fc.nat(220), count, (limit, used, sessions) => {
    const budget = { turns: limit, tokens: limit, seconds: limit, usd: limit };
    const spent = { turns: used, tokens: used, seconds: used, usd: used };
    const shares = Array.from({ length: sessions }, (_, index) => shareOf(budget, spent, sessions, index));
    expect(Math.min(...shares.flatMap(Object.values))).toBeGreaterThanOrEqual(0);
    for (const total of Object.values(shares.reduce(addSpend, nothingSpent))) {
      expect(total).toBeLessThanOrEqual(Math.max(0, limit - used) + 1e-6);
    }
  });
  fc.assert(property, { seed: 1 });
});

test('sessions that follow each other and use their shares use the whole budget', () => {
  const property = fc.property(fc.integer({ min: 1, max: 500 }), count, (turns, sessions) => {
    let spent = nothingSpent;
    for (let left = sessions; left > 0; left -= 1) spent = addSpend(spent, shareOf({ turns }, spent, left));
    expect(spent.turns).toBe(turns);
  });
  fc.assert(property, { seed: 1 });
});

test('ten dimes reach a limit of one dollar', () => {
  const spent = Array.from({ length: 10 }, () => ({ usd: 0.1 })).reduce(addSpend, nothingSpent);
  expect(metersOf({ usd: 1 }, spent)).toEqual([{ unit: 'usd', used: 1, limit: 1 }]);
});
