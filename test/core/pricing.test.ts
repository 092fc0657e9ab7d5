import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { TokenUsage } from '../../core/conversation.ts';
import { costOf } from '../../core/pricing.ts';

function usage(inputTokens: number, rest: Partial<TokenUsage> = {}): TokenUsage {
  return { inputTokens, cachedTokens: 0, cacheWriteTokens: 0, outputTokens: 0, ...rest };
}

test('an unknown price or usage costs null, and a free model costs 0', () => {
  expect(costOf(usage(10), null)).toBeNull();
  expect(costOf(null, { input: 1, output: 1 })).toBeNull();
  expect(costOf(usage(10), { input: 0, output: 0 })).toBe(0);
});

test('fresh input, cache reads, cache writes and output each have their own price', () => {
  const used = usage(1_000_000, { cachedTokens: 600_000, cacheWriteTokens: 300_000, outputTokens: 100_000 });
  expect(costOf(used, { input: 10, cachedInput: 1, cacheWrite: 20, output: 50 })).toBeCloseTo(1 + 0.6 + 6 + 5);
});

test('the highest tier that the input exceeds prices the whole request', () => {
  const tiers = [
    { aboveInputTokens: 1_000_000, input: 2, output: 20 },
    { aboveInputTokens: 2_000_000, input: 3, output: 30 },
  ];
  const cost = (input: number): number | null =>
    costOf(usage(input, { outputTokens: 1e6 }), { input: 1, output: 10, tiers });
  expect([1e6, 2e6, 3e6].map(cost)).toEqual([11, 24, 39]);
});

test('with no cache prices, caching does not change the cost', () => {
  const tokens = fc.nat(1e6);
  const property = fc.property(tokens, tokens, tokens, fc.nat(100), (fresh, cachedTokens, cacheWriteTokens, input) => {
    const total = fresh + cachedTokens + cacheWriteTokens;
    const prices = { input, output: 1 };
    expect(costOf(usage(total, { cachedTokens, cacheWriteTokens }), prices)).toBe(costOf(usage(total), prices));
  });
  fc.assert(property, { seed: 1 });
});

test('a server that reports more cached tokens than input does not earn a refund', () => {
  expect(costOf(usage(10, { cachedTokens: 500 }), { input: 5, cachedInput: 0, output: 5 })).toBe(0);
});
