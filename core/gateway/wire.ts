import type { Reply, Sampling } from '../conversation.ts';
import type { JsonObject } from '../json.ts';
import type { Wire } from '../provider.ts';
import type { GatewayWireName } from './exchange.ts';

/**
 * One protocol, as the gateway sees it. Bodies stay plain JSON and are changed only where a rule asks for it, because
 * agents send fields and kinds of item that no schema knows, and quietly change their ways when one is refused.
 */
export interface GatewayWire {
  name: GatewayWireName;
  /** Below the provider's base URL. */
  path: string;
  requests: RequestFormat;
  answers: AnswerFormat;
  /** The error for a spent budget that each CLI on this wire gives up on at once. */
  refusal: { status: number; body: JsonObject };
}

export interface RequestFormat {
  /** The field that holds the conversation. */
  field: string;
  itemsOf(body: JsonObject): JsonObject[];
  readItem(item: JsonObject): Item;
  /** The system prompt, where it is not one of the items. */
  systemOf(body: JsonObject): string;
  /** What replaces an item so that the user says `texts` right after it. */
  followedBy(item: JsonObject, texts: readonly string[]): JsonObject[];
  /** The body to send on. `warn` is told of all that was taken out. */
  pin(body: JsonObject, pins: Pins, warn: Warn): JsonObject;
}

export interface Item {
  /** Tool results are the user's. */
  role: 'system' | 'user' | 'assistant';
  text: string;
  results: { id: string; text: string; isError: boolean }[];
}

export interface Pins {
  model: string;
  providerWire: Wire;
  sampling: Sampling;
  seed: number | undefined;
}

export type Warn = (warning: string) => void;

export interface AnswerFormat {
  /** `acts` if the agent may start a tool on this event, and `ends` if it may take the reply for whole. */
  stageOf(event: JsonObject): 'open' | 'acts' | 'ends';
  /** The error that an event reports, if it reports one. */
  errorIn(event: JsonObject): unknown;
  /** The unstreamed reply that the events add up to, or null if they stop short. */
  assemble(events: readonly JsonObject[]): JsonObject | null;
  /** The inverse of `assemble`, as the text of a response. */
  stream(answer: JsonObject): string;
  /** Null if it is no reply. Calls have the ids that were sent. */
  read(answer: JsonObject): Reply | null;
}
