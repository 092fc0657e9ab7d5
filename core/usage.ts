import { z } from 'zod';
import { tokenUsageSchema } from './conversation.ts';
import { tidy } from './score.ts';

export const roleSchema = z.enum(['agent', 'planner', 'judge', 'summary', 'rescue']);
export type Role = z.infer<typeof roleSchema>;

/** What one model call took. */
export const meteringSchema = z.object({
  usage: tokenUsageSchema.nullable().describe('Null when the provider reported none'),
  seconds: z.number(),
  usd: z.number().nullable(),
  charged: z.object({ tokens: z.int(), usd: z.number() }).describe('Against the budget; estimated if usage is null'),
});
export type Metering = z.infer<typeof meteringSchema>;

export const usageSchema = z.object({
  turns: z.int(),
  calls: z.int().describe('Replies, those of the judge and for summaries included'),
  inputTokens: z.int().nullable().describe('Cached tokens included; null if any reply came without usage'),
  cachedTokens: z.int().nullable(),
  outputTokens: z.int().nullable(),
  usd: z.number().nullable().describe('Null if a price or any usage is unknown'),
  workingSeconds: z.number().describe('Model calls and commands, and no waiting'),
});
export type Usage = z.infer<typeof usageSchema>;

export const noUsage: Usage = {
  turns: 0,
  calls: 0,
  inputTokens: 0,
  cachedTokens: 0,
  outputTokens: 0,
  usd: 0,
  workingSeconds: 0,
};

/** A model call, if there was one, and the time of any other work. */
export interface Work {
  turns?: number;
  call?: Metering | null;
  seconds?: number;
  /** For what is held against the budgets though it gave no reply. */
  charged?: Metering['charged'];
}

export function addWork(usage: Usage, { turns = 0, call, seconds = 0 }: Work): Usage {
  const workingSeconds = tidy(usage.workingSeconds + seconds + (call?.seconds ?? 0));
  if (!call) return { ...usage, workingSeconds };
  return {
    turns: usage.turns + turns,
    calls: usage.calls + 1,
    inputTokens: addKnown(usage.inputTokens, call.usage?.inputTokens),
    cachedTokens: addKnown(usage.cachedTokens, call.usage?.cachedTokens),
    outputTokens: addKnown(usage.outputTokens, call.usage?.outputTokens),
    usd: addKnown(usage.usd, call.usd),
    workingSeconds,
  };
}

/** A total with one unknown part is unknown. */
function addKnown(total: number | null, part: number | null | undefined): number | null {
  return total === null || part === null || part === undefined ? null : tidy(total + part);
}
