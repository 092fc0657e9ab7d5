import { estimateTokens } from './compaction/size.ts';
import type { Reply, TokenUsage } from './conversation.ts';
import { costOf, type Prices } from './pricing.ts';
import type { Metering } from './usage.ts';

/** A reply without usage has an unknown cost, but is charged an estimate, or it would escape every limit. */
export function meter(
  { usage, parts }: Pick<Reply, 'usage' | 'parts'>,
  prices: Prices | null,
  likelyTokens: number,
): Omit<Metering, 'seconds'> {
  const counted = usage ?? {
    inputTokens: likelyTokens,
    cachedTokens: 0,
    cacheWriteTokens: 0,
    outputTokens: estimateTokens([{ role: 'assistant', parts }]),
  };
  const charged = { tokens: counted.inputTokens + counted.outputTokens, usd: costOf(counted, prices) ?? 0 };
  return { usage, usd: costOf(usage, prices), charged };
}

export function speedOf(usage: TokenUsage | null, seconds: number): number | null {
  return usage && seconds > 0 ? Number((usage.outputTokens / seconds).toFixed(1)) : null;
}
