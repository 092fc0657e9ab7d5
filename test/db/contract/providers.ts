import { expect, test } from 'vitest';
import { ConflictError, NotFoundError } from '../../../core/errors.ts';
import { type NewProvider, newProviderSchema } from '../../../core/provider.ts';
import { ProviderRegistry } from '../../../db/providers.ts';
import { providers } from '../../../db/schema.ts';
import { Sealer } from '../../../db/sealing.ts';
import { event } from '../../support/events.ts';
import { addRun, type DatabaseBed } from '../database-bed.ts';

const sealer = new Sealer('secret', 'salt');
const otherSealer = new Sealer('another secret', 'salt');
const apiKey = 'sk-not-a-real-key';

function provider(key: string, settings: Partial<NewProvider> = {}): NewProvider {
  return newProviderSchema.parse({ key, baseUrl: 'http://localhost/v1', ...settings });
}

export function providersContract(bed: DatabaseBed): void {
  const open = (environment = {}): ProviderRegistry => new ProviderRegistry(bed.db, sealer, environment);

  test('is seeded once, so that a removal and a change outlive a restart', async () => {
    await open().remove('openai');
    await open().update('ollama', { maxConcurrent: 3 });
    const installation = await bed.reopen();

    expect(installation.after).toBe(installation.before);
    await expect(open().get('openai')).rejects.toThrow(NotFoundError);
    expect((await open().get('ollama')).provider).toMatchObject({ maxConcurrent: 3, local: true });
  });

  test('keeps no key in a row as plain text, whether it was added, changed or lent', async () => {
    const registry = open();
    await registry.add(provider('added', { apiKey }));
    await registry.add(provider('changed'));
    await registry.update('changed', { apiKey });
    await registry.add(provider('lent'));
    registry.lendKey('lent', apiKey);
    for (const key of ['added', 'changed', 'lent']) expect((await registry.get(key)).apiKey).toBe(apiKey);

    const rows = await bed.db.select().from(providers);
    expect(JSON.stringify(rows)).not.toContain(apiKey);
    expect(rows.map(({ sealedKey }) => atob(sealedKey ?? '')).join()).not.toContain(apiKey);
    expect((await open().get('lent')).apiKey).toBeNull();
  });

  test('says that a key is unreadable under another secret or none, and does not lose it', async () => {
    await open().add(provider('sealed', { apiKey }));
    for (const wrong of [otherSealer, null]) {
      const registry = new ProviderRegistry(bed.db, wrong, {});
      await registry.update('sealed', { timeoutSeconds: 5 });
      expect(await registry.get('sealed')).toMatchObject({ apiKey: null, keySource: 'unreadable' });
    }
    expect((await open().get('sealed')).apiKey).toBe(apiKey);
  });

  test('refuses to store a key without a secret', async () => {
    const registry = new ProviderRegistry(bed.db, null, {});
    await expect(registry.add(provider('bare', { apiKey }))).rejects.toThrow('PROCTOR_SECRET');
    await expect(registry.get('bare')).rejects.toThrow(NotFoundError);
  });

  test('prefers a stored key to a lent one, and a lent one to the environment', async () => {
    const registry = open({ KEY: ' from the environment\n' });
    await registry.add(provider('order', { apiKeyEnv: 'KEY' }));
    expect(await registry.get('order')).toMatchObject({ apiKey: 'from the environment', keySource: 'environment' });
    registry.lendKey('order', 'on loan');
    await registry.update('order', { apiKey });
    expect(await registry.get('order')).toMatchObject({ apiKey, keySource: 'stored' });
    await registry.update('order', { apiKey: null });
    expect(await registry.get('order')).toMatchObject({ apiKey: 'on loan', keySource: 'lent' });
    await registry.update('order', { apiKeyEnv: 'UNSET' });
    expect(await registry.get('order')).toMatchObject({ apiKey: null, keySource: null });
  });

  test('passes over a blank variable to the next one that Gemini users set', async () => {
    expect((await open({ GEMINI_API_KEY: ' ', GOOGLE_API_KEY: apiKey }).get('gemini')).apiKey).toBe(apiKey);
  });

  test('refuses a provider twice, and forgets its keys and models with it', async () => {
    const registry = open();
    await registry.add(provider('again', { apiKey }));
    await expect(registry.add(provider('again'))).rejects.toThrow(ConflictError);
    registry.lendKey('again', apiKey);
    await registry.changeModel('again', 'model', { contextWindow: 8192 });

    await registry.remove('again');
    await registry.add(provider('again'));
    expect((await registry.get('again')).apiKey).toBeNull();
    expect(await registry.modelChanges('again', 'model')).toEqual({});
  });

  test('keeps an endpoint in place while a run uses it', async () => {
    const registry = open();
    await registry.add(provider('busy'));
    const log = await addRun(bed.db, { provider: 'busy' });
    const moved = { baseUrl: 'http://localhost/v2' };

    await expect(registry.update('busy', moved)).rejects.toThrow(log.runId);
    await expect(registry.update('busy', { wire: 'anthropic' })).rejects.toThrow(ConflictError);
    await expect(registry.remove('busy')).rejects.toThrow(ConflictError);
    await registry.update('busy', { apiKey });
    await log.append([event('ended')]);
    await registry.update('busy', moved);
    expect(await registry.get('busy')).toMatchObject({ provider: moved, apiKey });
  });

  test.each(['stored', 'lent'])('does not let a %s key follow a provider to another origin', async (source) => {
    const key = `moved-${source}`;
    const registry = open();
    await registry.add(provider(key, source === 'stored' ? { apiKey } : {}));
    if (source === 'lent') registry.lendKey(key, apiKey);

    for (const baseUrl of ['http://elsewhere.invalid/v1', 'http://localhost:81/v1', 'https://localhost/v1']) {
      await expect(registry.update(key, { baseUrl })).rejects.toThrow('--forget-api-key');
    }
    await registry.update(key, { baseUrl: 'http://LOCALHOST:80/v2' });
    expect(await registry.get(key)).toMatchObject({ apiKey, keySource: source });

    await registry.update(key, { baseUrl: 'http://localhost:81/v1', apiKey: 'another' });
    expect((await registry.get(key)).apiKey).toBe('another');
    await registry.update(key, { baseUrl: 'http://localhost:82/v1', apiKey: null });
    expect((await registry.get(key)).apiKey).toBeNull();
    await registry.update(key, { baseUrl: 'http://localhost:83/v1' });
  });

  test('loses none of the changes that are made to a model at once', async () => {
    const changes = [{ contextWindow: 8192 }, { quantization: 'Q4_K_M' }, { prices: { input: 1, output: 2 } }];
    await Promise.all(changes.map((change) => open().changeModel('ollama', 'qwen3', change)));
    expect(await open().modelChanges('ollama', 'qwen3')).toEqual(Object.assign({}, ...changes));
  });
}
