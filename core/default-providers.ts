import { newProviderSchema, type Provider } from './provider.ts';

/** What a new registry holds. */
export const defaultProviders: Provider[] = [
  {
    key: 'openai',
    baseUrl: 'https://api.openai.com/v1',
    wire: 'responses',
    apiKeyEnv: 'OPENAI_API_KEY',
    defaultModel: 'gpt-5.4-mini',
  },
  {
    key: 'openrouter',
    baseUrl: 'https://openrouter.ai/api/v1',
    wire: 'openrouter',
    apiKeyEnv: 'OPENROUTER_API_KEY',
    defaultModel: 'z-ai/glm-5.3-flash',
  },
  {
    key: 'anthropic',
    baseUrl: 'https://api.anthropic.com/v1',
    wire: 'anthropic',
    apiKeyEnv: 'ANTHROPIC_API_KEY',
    defaultModel: 'claude-sonnet-5-5',
  },
  {
    key: 'gemini',
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta',
    wire: 'gemini',
    apiKeyEnv: 'GEMINI_API_KEY',
    defaultModel: 'gemini-3.8-flash',
  },
  {
    key: 'nebius',
    baseUrl: 'https://api.tokenfactory.nebius.com/v1',
    apiKeyEnv: 'NEBIUS_API_KEY',
    defaultModel: 'zai-org/GLM-5.3-Flash',
  },
  { key: 'ollama', baseUrl: 'http://localhost:11434/v1', local: true, maxConcurrent: 1 },
].map((provider) => newProviderSchema.parse(provider));

/** The environment variables that may hold a provider's key, in the order to try them. */
export function keyVariablesOf({ apiKeyEnv }: Pick<Provider, 'apiKeyEnv'>): string[] {
  if (apiKeyEnv === 'GEMINI_API_KEY') return [apiKeyEnv, 'GOOGLE_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY'];
  return apiKeyEnv === null ? [] : [apiKeyEnv];
}
