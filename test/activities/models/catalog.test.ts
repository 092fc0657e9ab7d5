import { expect, test } from 'vitest';
import { catalogSettings } from '../../../activities/models/catalog.ts';
import { defaultProviders } from '../../../core/default-providers.ts';
import { routeModel } from '../../../core/model-route.ts';
import { type ModelSettings, modelSettingsSchema, newProviderSchema } from '../../../core/provider.ts';

function settingsOf(name: string): ModelSettings {
  const { provider, model } = routeModel(name, defaultProviders);
  return modelSettingsSchema.parse(catalogSettings(provider, model));
}

test.each(['openai', 'openrouter', 'anthropic', 'gemini'])(
  "%s's default model has a window and a cheaper cache",
  (key) => {
    const { contextWindow, prices } = settingsOf(key);
    expect(contextWindow).toBeGreaterThan(100_000);
    expect(prices?.cachedInput).toBeLessThan(prices?.input ?? 0);
  },
);

test('dearer prices for long prompts become a tier', () => {
  expect(settingsOf('anthropic/claude-sonnet-4-5').prices).toEqual({
    input: 3,
    output: 15,
    cachedInput: 0.3,
    cacheWrite: 3.75,
    tiers: [{ aboveInputTokens: 200_000, input: 6, output: 22.5, cachedInput: 0.6, cacheWrite: 7.5 }],
  });
});

test('a known URL is priced under any key', () => {
  const provider = newProviderSchema.parse({ key: 'work', baseUrl: 'https://api.openai.com/v1/' });
  expect(catalogSettings(provider, 'gpt-5')).toEqual(settingsOf('openai/gpt-5'));
});

test.each([
  ['http://localhost:11434/v1', 'gpt-5'],
  ['https://api.openai.com.example.org/v1', 'gpt-5'],
  ['https://gateway.example.org/https://api.openai.com/v1', 'gpt-5'],
  ['https://api.openai.com/v1', 'claude-sonnet-4-5'],
  ['https://api.openai.com/v1', 'no-such-model'],
  ['https://example.openai.azure.com/openai/v1', 'claude-3-haiku'],
])('%s does not borrow a price for %s', (baseUrl, model) => {
  const provider = newProviderSchema.parse({ key: 'openai', baseUrl });
  expect(catalogSettings(provider, model)).toEqual({ contextWindow: null, prices: null, quantization: null });
});
