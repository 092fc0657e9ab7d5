import { expect, test } from 'vitest';
import { z } from 'zod';
import { keyVariablesOf } from '../../core/default-providers.ts';
import { modelChangeSchema, newProviderSchema, providerChangeSchema, providerSchema } from '../../core/provider.ts';

const minimal = { key: 'mine', baseUrl: 'http://localhost:8080/v1' };

test('a new provider needs only a key and a URL', () => {
  expect(providerSchema.parse(newProviderSchema.parse(minimal))).toEqual({
    ...minimal,
    wire: 'chat',
    apiKeyEnv: null,
    defaultModel: null,
    maxConcurrent: null,
    timeoutSeconds: 600,
    local: false,
    scripted: false,
  });
});

test.each([
  { key: 'Mine' },
  { key: 'a/b' },
  { key: '' },
  { baseUrl: 'localhost:8080' },
  { baseUrl: 'ftp://host/v1' },
  { baseUrl: 'http://host:port/v1' },
  { baseUrl: 'http://user:secret@host/v1' },
  { baseUrl: 'http:///user:secret@host/v1' },
  { baseUrl: 'http://host/v1?key=secret' },
  { baseUrl: 'http://host/v1#part' },
  { apiKeyEnv: 'sk-secret' },
  { apiKey: 'sk-secret\nmore' },
  { apiKey: 'sk-secret…' },
  { apiKey: '  ' },
  { maxConcurrent: 0 },
  { timeoutSeconds: 0 },
])('%j is refused by the name of its field, and no secret is repeated', (change) => {
  const { error } = newProviderSchema.safeParse({ ...minimal, ...change });
  expect(error?.issues.map(({ path }) => path)).toEqual([Object.keys(change)]);
  expect(error?.message).not.toContain('secret');
});

test('white space around a pasted key is trimmed', () => {
  expect(newProviderSchema.parse({ ...minimal, apiKey: ' sk-1\r\n' }).apiKey).toBe('sk-1');
});

test('a change holds only what was given, and cannot rename the provider', () => {
  expect(providerChangeSchema.parse({ apiKey: null })).toEqual({ apiKey: null });
  expect(modelChangeSchema.parse({ contextWindow: 8192 })).toEqual({ contextWindow: 8192 });
  expect(providerChangeSchema.safeParse({ key: 'other' }).success).toBe(false);
});

test('the API reference marks the key as write-only', () => {
  expect(z.toJSONSchema(newProviderSchema).properties?.apiKey).toMatchObject({ writeOnly: true });
});

test("Gemini's key is looked for under each of its usual names, and any other under its own", () => {
  expect(keyVariablesOf({ apiKeyEnv: 'GEMINI_API_KEY' })).toContain('GOOGLE_API_KEY');
  expect(keyVariablesOf({ apiKeyEnv: 'MY_KEY' })).toEqual(['MY_KEY']);
  expect(keyVariablesOf({ apiKeyEnv: null })).toEqual([]);
});
