import type { TokenUsage, ToolCall } from '../conversation.ts';
import { dig, isObject, type JsonObject, objectsOf, parseJson, stringOf } from '../json.ts';

/** What the three wires write alike. */

/** A string, or a list of blocks. One that is no text, such as an image, is only named. */
export function textIn(content: unknown): string {
  if (!Array.isArray(content)) return stringOf(content);
  return objectsOf(content)
    .map(({ type, text, refusal }) => stringOf(text ?? refusal ?? `[${stringOf(type)}]`))
    .join('\n');
}

export function roleOf(role: unknown): 'system' | 'user' | 'assistant' {
  if (role === 'system' || role === 'developer') return 'system';
  return role === 'assistant' ? role : 'user';
}

/** `sent` is the arguments as an object, or as the text that should hold one. */
export function toolCall(id: unknown, name: unknown, sent: unknown): ToolCall {
  const input = typeof sent === 'string' ? parseJson(sent.trim() || '{}') : (sent ?? {});
  const call = { type: 'tool-call', id: stringOf(id), name: stringOf(name) || 'unnamed' } as const;
  return isObject(input) ? { ...call, input } : { ...call, input: {}, malformed: stringOf(sent) };
}

export function count(tokens: unknown): number {
  return typeof tokens === 'number' ? Math.max(0, Math.round(tokens)) : 0;
}

/** No request has no input, so a zero comes from a server that does not count. */
export function counted(usage: TokenUsage): TokenUsage | null {
  return usage.inputTokens > 0 ? usage : null;
}

export function defined(fields: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}

/** What the model says in one event of a stream. Every wire calls that its `delta`. */
export function saidIn(event: JsonObject): string {
  const textsIn = (value: unknown): string =>
    Object.entries(typeof value === 'object' ? (value ?? {}) : {})
      .map(([name, inner]) => (name === 'type' || name === 'role' ? '' : stringOf(inner) || textsIn(inner)))
      .join('');
  return textsIn([event.delta ?? dig(event, 'choices', 0, 'delta')]);
}

export function namedEvents(events: readonly JsonObject[]): string {
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
}

/** It has no digits, because Pi tries again on any message that has what looks like a status in it. */
export const budgetMessage = 'Run budget exhausted';
