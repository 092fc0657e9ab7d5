import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { dig } from '../../../core/json.ts';
import type { WireRequest, WireResult } from './wire.ts';

export async function generate({ connection, model, reasoningEffort, call }: WireRequest): Promise<WireResult> {
  const provider = createGoogleGenerativeAI(connection);
  const thinkingConfig = reasoningEffort === 'none' ? { thinkingBudget: 0 } : { thinkingLevel: reasoningEffort };
  const result = await provider.chat(model).doGenerate({
    ...call,
    providerOptions: reasoningEffort && { google: { thinkingConfig } },
  });
  const version = dig(result.response?.body, 'modelVersion');
  return { ...result, response: { modelId: typeof version === 'string' ? version : undefined } };
}
