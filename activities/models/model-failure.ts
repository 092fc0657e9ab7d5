import type { Provider } from '../../core/provider.ts';

export type FailureKind =
  /** The conversation no longer fits the model's window. */
  | 'context'
  /** The provider asks for fewer requests. */
  | 'throttled'
  /** Nothing answers at the provider's URL, or not yet. */
  | 'unreachable'
  /** This request went wrong, and the same one may succeed. */
  | 'transient'
  | 'auth'
  | 'quota'
  /** The same request will always fail. */
  | 'rejected';

export interface ModelFailure {
  kind: FailureKind;
  message: string;
  retryAfterSeconds: number | null;
}

/** A failure in the server's own words, which may be of any length and may quote the key. */
export class ProviderError extends Error {
  override readonly name: string = 'ProviderError';

  constructor(
    readonly kind: FailureKind,
    detail: string,
    readonly retryAfterSeconds: number | null = null,
  ) {
    super(detail);
  }
}

const longestMessage = 1000;

/** The failure as it is safe to store and show. */
export function failureOf(error: ProviderError, provider: Provider, apiKey: string | null): ModelFailure {
  const detail = withoutKey(error.message, apiKey).replace(/[\s\p{Cc}]+/gu, ' ');
  const message = `provider "${provider.key}" at ${provider.baseUrl} ${detail.trim()}`;
  const capped = message.length > longestMessage ? `${message.slice(0, longestMessage - 1)}…` : message;
  return { kind: error.kind, message: capped.toWellFormed(), retryAfterSeconds: error.retryAfterSeconds };
}

export function withoutKey(text: string, apiKey: string | null): string {
  if (!apiKey) return text;
  const inJson = JSON.stringify(apiKey).slice(1, -1);
  const spellings = new Set([inJson.replaceAll('/', '\\/'), inJson, encodeURIComponent(apiKey), apiKey]);
  return [...spellings].reduce((scrubbed, spelling) => scrubbed.replaceAll(spelling, '[key]'), text);
}
