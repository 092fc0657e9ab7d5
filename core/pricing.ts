import { z } from 'zod';
import type { TokenUsage } from './conversation.ts';

const dollars = z.number().nonnegative();

const ratesSchema = z.strictObject({
  input: dollars.describe('Dollars per million input tokens'),
  output: dollars.describe('Dollars per million output tokens, reasoning included'),
  cachedInput: dollars.optional().describe('Dollars per million tokens read from the cache; else the input price'),
  cacheWrite: dollars.optional().describe('Dollars per million tokens written to the cache; else the input price'),
});
export type Rates = z.infer<typeof ratesSchema>;

export const pricesSchema = ratesSchema.extend({
  tiers: z
    .array(ratesSchema.extend({ aboveInputTokens: z.int().positive().describe('Cached tokens included') }))
    .optional()
    .describe('Prices for the whole of a request whose input is longer than a threshold'),
});
export type Prices = z.infer<typeof pricesSchema>;

/** The dollars that one request cost, or null when its usage or the prices are unknown. */
export function costOf(usage: TokenUsage | null, prices: Prices | null): number | null {
  if (usage === null || prices === null) return null;
  const { input, output, cachedInput = input, cacheWrite = input } = ratesFor(usage.inputTokens, prices);
  const freshTokens = Math.max(0, usage.inputTokens - usage.cachedTokens - usage.cacheWriteTokens);
  const millionths =
    freshTokens * input +
    usage.cachedTokens * cachedInput +
    usage.cacheWriteTokens * cacheWrite +
    usage.outputTokens * output;
  return millionths / 1_000_000;
}

function ratesFor(inputTokens: number, prices: Prices): Rates {
  const highestFirst = prices.tiers?.toSorted((a, b) => b.aboveInputTokens - a.aboveInputTokens);
  return highestFirst?.find((tier) => inputTokens > tier.aboveInputTokens) ?? prices;
}
