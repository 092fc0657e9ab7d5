import type { LanguageModelV3Content } from '@ai-sdk/provider';
import { createOpenRouter } from '@openrouter/ai-sdk-provider';
import type { WireRequest, WireResult } from './wire.ts';

export { repairCompletion as repair } from './repair-completion.ts';

export async function generate({ connection, model, reasoningEffort, call }: WireRequest): Promise<WireResult> {
  const provider = createOpenRouter(connection);
  const settings = {
    reasoning: reasoningEffort && { effort: reasoningEffort },
    // Other makers' models cache without being asked.
    cache_control: model.includes('anthropic/') ? ({ type: 'ephemeral' } as const) : undefined,
  };
  const result = await provider.chat(model, settings).doGenerate(call);
  return { ...result, content: withAllReasoningDetails(result) };
}

/** The package spreads the details over the parts, and loses some of them when a reply has no tool call. */
function withAllReasoningDetails({ content, providerMetadata }: WireResult): LanguageModelV3Content[] {
  const details = providerMetadata?.openrouter?.reasoning_details;
  const bare = content.map((part) => ({ ...part, providerMetadata: undefined }));
  if (!Array.isArray(details) || details.length === 0) return bare;
  const text = content.map((part) => (part.type === 'reasoning' ? part.text : '')).join('');
  return [
    { type: 'reasoning', text, providerMetadata: { openrouter: { reasoning_details: details } } },
    ...bare.filter((part) => part.type !== 'reasoning'),
  ];
}
