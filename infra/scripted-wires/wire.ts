import { randomUUID } from 'node:crypto';

export interface ChatMessage {
  role: 'system' | 'user' | 'assistant' | 'tool';
  content: string | null;
  tool_calls?: { id: string; function: { name: string; arguments: string }; [field: string]: unknown }[];
  tool_call_id?: string;
  [field: string]: unknown;
}

export interface ChatBody {
  model: string;
  messages: ChatMessage[];
  tools?: { type: 'function'; function: { name: string; description?: string; parameters: unknown } }[];
  [field: string]: unknown;
}

/** `input` includes `cached` and `cacheWrite`. */
export interface Usage {
  input: number;
  output: number;
  cached?: number;
  cacheWrite?: number;
}

/** A script's reply with its ids and usage filled in. */
export interface Reply {
  text?: string;
  reasoning?: string;
  calls: { id: string; name: string; arguments: string }[];
  usage?: Usage;
}

export interface ServerEvent {
  name?: string;
  data: string;
}

/** One provider's protocol, whose requests have the shape `Raw`. */
export interface Wire<Raw = unknown> {
  name: 'chat' | 'responses' | 'anthropic';
  callPrefix: string;
  asChat(raw: Raw): ChatBody;
  whole(reply: Reply, raw: Raw): object;
  events(reply: Reply, raw: Raw): ServerEvent[];
}

export interface TypedEvent {
  type: string;
  [field: string]: unknown;
}

export type Content = string | { text?: string }[];

export const modelName = 'scripted';

export const uniqueId = (prefix: string): string => `${prefix}_${randomUUID().replaceAll('-', '')}`;

export const nowInSeconds = (): number => Math.floor(Date.now() / 1000);

export const named = (event: TypedEvent): ServerEvent => ({ name: event.type, data: JSON.stringify(event) });

/** Stands in for what a provider signs or encrypts. It is base64, so a test can tell that it came back unchanged. */
export const sealed = (reasoning: string): string => Buffer.from(reasoning).toString('base64');

export function textOf(content: Content = ''): string {
  return typeof content === 'string' ? content : content.flatMap(({ text }) => text ?? []).join('\n');
}

/** Cuts `text` into as many as three deltas, never inside a surrogate pair, which strict JSON readers refuse. */
export function pieces(text = ''): string[] {
  const characters = [...text];
  const size = Math.ceil(characters.length / 3);
  return [0, 1, 2].map((index) => characters.slice(index * size, (index + 1) * size).join('')).filter(Boolean);
}
