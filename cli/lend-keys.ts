import type { Client } from '../api/client.ts';
import { keyVariablesOf } from '../core/default-providers.ts';
import { loadConfig } from '../infra/config.ts';

/**
 * Makes a key in this shell work for a local service that was started without it. A service that the user started
 * with a key of its own keeps that one, a remote service is never sent any, and nor is one whose other workers would lack it.
 */
export async function lendKeys(client: Client): Promise<void> {
  if (loadConfig().url) return;
  const [{ background, worker, workers }, { items }] = await Promise.all([client.service(), client.providers()]);
  if (worker === null || workers.some(({ name }) => name !== worker)) return;
  for (const provider of items) {
    const apiKey = keyVariablesOf(provider)
      .map((name) => process.env[name]?.trim())
      .find(Boolean);
    const hasOwn = provider.keySource === 'stored' || (provider.keySource === 'environment' && !background);
    if (apiKey && !hasOwn) await client.lendKey(provider.key, apiKey);
  }
}
