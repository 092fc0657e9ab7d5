import { z } from 'zod';
import { pricesSchema } from './pricing.ts';

const providerKeySchema = z
  .string()
  .max(64)
  .regex(/^[a-z0-9][a-z0-9_-]*$/, 'use lower-case letters, digits, "-" and "_", starting with a letter or a digit')
  .describe('The part of a model name before its first slash');

export const wireSchema = z.enum(['chat', 'responses', 'anthropic', 'gemini', 'openrouter']);
export type Wire = z.infer<typeof wireSchema>;

const baseUrlSchema = z
  .string()
  .trim()
  .max(2048)
  .refine((url) => /^https?:\/\/[^\s/\\][^\s\\]*$/i.test(url) && URL.canParse(url), {
    message: 'give an http or https URL, such as http://localhost:8080/v1',
    abort: true,
  })
  .refine((url) => !/^[^/]*\/\/[^/]*@/.test(url), 'take the credentials out of the URL and give an API key instead')
  .refine((url) => !/[?#]/.test(url), 'take the query or fragment out of the URL, since paths are added to its end');

export const apiKeySchema = z
  .string()
  .trim()
  .min(1, 'the key is empty')
  .max(8192)
  .regex(/^[\x20-\x7e]*$/, 'the key has a character that an HTTP header cannot carry; copy it again')
  .meta({ description: 'Stored encrypted and never shown again', writeOnly: true });

const settings = {
  baseUrl: baseUrlSchema.describe("The URL that the wire's paths are added to, usually ending in /v1"),
  wire: wireSchema.describe('The protocol; chat is OpenAI Chat Completions'),
  apiKeyEnv: z
    .string()
    .max(128)
    .regex(/^[A-Za-z_][A-Za-z0-9_]*$/, 'give the name of an environment variable, not its value')
    .refine((name) => !/^PROCTOR_(SECRET|TOKEN|DATABASE_URL)$/.test(name), "is one of Proctor's own secrets")
    .nullable()
    .describe("The variable, in the service's environment, that holds the API key"),
  defaultModel: z.string().trim().min(1).max(256).nullable().describe('The model that the bare provider key means'),
  maxConcurrent: z.int32().positive().nullable().describe('Requests at once, over all runs; null is unlimited'),
  timeoutSeconds: z.number().positive().max(86_400).describe('The longest that one request may take'),
  local: z.boolean().describe('Whether model names with no slash go here'),
  scripted: z.boolean().describe('Whether a script answers instead of a model, which its runs then say'),
};

export const providerSchema = z.strictObject({ key: providerKeySchema, ...settings });
export type Provider = z.infer<typeof providerSchema>;

export const newProviderSchema = providerSchema.extend({
  wire: settings.wire.default('chat'),
  apiKeyEnv: settings.apiKeyEnv.default(null),
  defaultModel: settings.defaultModel.default(null),
  maxConcurrent: settings.maxConcurrent.default(null),
  timeoutSeconds: settings.timeoutSeconds.default(600),
  local: settings.local.default(false),
  scripted: settings.scripted.default(false),
  apiKey: apiKeySchema.optional(),
});
export type NewProvider = z.infer<typeof newProviderSchema>;

export const providerChangeSchema = z
  .strictObject({ ...settings, apiKey: apiKeySchema.nullable().describe('Null removes the stored key') })
  .partial();
export type ProviderChange = z.infer<typeof providerChangeSchema>;

export const keySourceSchema = z
  .enum(['stored', 'lent', 'environment', 'unreadable'])
  .nullable()
  .describe('Where its key comes from; unreadable is a stored key that was encrypted under another PROCTOR_SECRET');
export type KeySource = z.infer<typeof keySourceSchema>;

export const modelSettingsSchema = z.strictObject({
  contextWindow: z.int32().positive().nullable().describe('In tokens; null when unknown'),
  prices: pricesSchema.nullable().describe('Null when unknown'),
  quantization: z.string().trim().min(1).max(64).nullable().describe("Such as Q4_K_M; goes into each run's provenance"),
});
export type ModelSettings = z.infer<typeof modelSettingsSchema>;

export const modelChangeSchema = modelSettingsSchema.partial();
export type ModelChange = z.infer<typeof modelChangeSchema>;
