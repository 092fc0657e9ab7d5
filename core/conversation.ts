import { z } from 'zod';

/** Fields that a provider attaches and wants back unchanged, such as reasoning signatures. */
const opaque = z.record(z.string(), z.record(z.string(), z.unknown())).optional();

const toolCallSchema = z.object({
  type: z.literal('tool-call'),
  id: z.string().describe('Unique in its session and never empty, whatever the model sent'),
  name: z.string(),
  input: z.record(z.string(), z.unknown()).describe('Empty when the arguments were not a JSON object'),
  malformed: z.string().optional().describe('The arguments as sent, when they were not a JSON object'),
  opaque,
});
export type ToolCall = z.infer<typeof toolCallSchema>;

const replyPartSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string(), opaque }),
  z.object({ type: z.literal('reasoning'), text: z.string(), opaque }),
  toolCallSchema,
]);
export type ReplyPart = z.infer<typeof replyPartSchema>;

export const tokenUsageSchema = z.object({
  inputTokens: z.int().describe('Cached tokens included'),
  cachedTokens: z.int().describe('Input tokens read from the cache'),
  cacheWriteTokens: z.int().describe('Input tokens written to the cache'),
  outputTokens: z.int().describe('Reasoning tokens included'),
});
export type TokenUsage = z.infer<typeof tokenUsageSchema>;

export const replySchema = z.object({
  parts: z.array(replyPartSchema),
  finishReason: z.string().nullable().describe('As the provider worded it'),
  servedModel: z.string().nullable().describe('The model that the provider says it used'),
  usage: tokenUsageSchema.nullable().describe('Null when the provider reported none'),
  rawUsage: z.unknown().optional().describe('The usage as the provider sent it'),
  warnings: z.array(z.string()).optional().describe('Settings that were dropped or changed for this model'),
});
export type Reply = z.infer<typeof replySchema>;

export type Message =
  | { role: 'system'; text: string }
  | { role: 'user'; text: string }
  | { role: 'assistant'; parts: ReplyPart[] }
  | { role: 'tool'; results: { id: string; name: string; text: string; isError: boolean }[] };

export interface ToolDefinition {
  name: string;
  description: string;
  /** A JSON Schema. */
  inputSchema: object;
}

export const samplingSchema = z.strictObject({
  temperature: z.number().min(0).max(2).optional(),
  topP: z.number().min(0).max(1).optional(),
  maxOutputTokens: z.int().positive().optional(),
  reasoningEffort: z.enum(['none', 'minimal', 'low', 'medium', 'high', 'xhigh']).optional(),
});
export type Sampling = z.infer<typeof samplingSchema>;

export function toolCallsOf(parts: readonly ReplyPart[]): ToolCall[] {
  return parts.filter((part) => part.type === 'tool-call');
}

export function textOf(parts: readonly ReplyPart[]): string {
  return parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n');
}
