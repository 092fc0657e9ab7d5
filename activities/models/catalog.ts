import { calcPrice, findProvider, type ModelPrice } from '@pydantic/genai-prices';
import type { Prices, Rates } from '../../core/pricing.ts';
import type { ModelSettings, Provider } from '../../core/provider.ts';

/** What the bundled catalogue says of a model. It goes by the provider's URL, since users choose the keys. */
export function catalogSettings(provider: Provider, model: string): ModelSettings {
  const listed = listingOf(provider.baseUrl);
  const entry = listed && calcPrice({}, model, { provider: { ...listed, fallback_model_providers: [] } });
  return {
    contextWindow: entry?.model.context_window ?? null,
    prices: entry ? pricesOf(entry.model_price, model) : null,
    quantization: null,
  };
}

function listingOf(baseUrl: string): ReturnType<typeof findProvider> {
  const { href, origin } = new URL(baseUrl);
  const listed = findProvider({ providerApiUrl: href });
  // The catalogue's patterns are open-ended, so alone they would take api.openai.com.example.org for OpenAI.
  const matched = listed && new RegExp(`^(?:${listed.api_pattern})`).exec(href)?.[0];
  if (!matched) return undefined;
  return matched.length >= origin.length || matched.endsWith('.') ? listed : undefined;
}

function pricesOf(listed: ModelPrice, model: string): Prices | null {
  // An entry with no prices is either a free model or one that nobody has priced.
  if (listed.input_mtok === undefined || listed.output_mtok === undefined) {
    return model.endsWith(':free') ? { input: 0, output: 0 } : null;
  }
  const thresholds = Object.values(listed).flatMap((price) =>
    typeof price === 'object' ? price.tiers.map(({ start }) => start) : [],
  );
  const tiers = [...new Set(thresholds)].map((start) => ({ aboveInputTokens: start, ...ratesAt(listed, start) }));
  return { ...ratesAt(listed, 0), ...(tiers.length > 0 && { tiers }) };
}

function ratesAt(listed: ModelPrice, threshold: number): Rates {
  const rate = (price: ModelPrice[string]): number | undefined =>
    typeof price === 'object' ? (price.tiers.findLast(({ start }) => start <= threshold)?.price ?? price.base) : price;
  const cachedInput = rate(listed.cache_read_mtok);
  const cacheWrite = rate(listed.cache_write_mtok);
  return {
    input: rate(listed.input_mtok) ?? 0,
    output: rate(listed.output_mtok) ?? 0,
    ...(cachedInput !== undefined && { cachedInput }),
    ...(cacheWrite !== undefined && { cacheWrite }),
  };
}
