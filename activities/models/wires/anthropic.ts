import { createAnthropic } from '@ai-sdk/anthropic';
import type { JSONObject, LanguageModelV3Prompt } from '@ai-sdk/provider';
import type { WireRequest, WireResult } from './wire.ts';

export async function generate({ connection, model, reasoningEffort, call }: WireRequest): Promise<WireResult> {
  const provider = createAnthropic(connection);
  return provider.messages(model).doGenerate({
    ...call,
    seed: undefined,
    prompt: withCacheMarks(call.prompt),
    providerOptions: { anthropic: thinkingFor(reasoningEffort) },
  });
}

/**
 * Marks the system prompt, which runs share; the end of the conversation; and the end of the previous request, since
 * a turn with many tool calls puts it further back than the provider looks by itself.
 */
function withCacheMarks(prompt: LanguageModelV3Prompt): LanguageModelV3Prompt {
  const marked = [0, prompt.findLastIndex(({ role }) => role === 'assistant') - 1, prompt.length - 1];
  const providerOptions = { anthropic: { cacheControl: { type: 'ephemeral' } } };
  return prompt.map((message, index) => (marked.includes(index) ? { ...message, providerOptions } : message));
}

function thinkingFor(effort: WireRequest['reasoningEffort']): JSONObject {
  if (effort === undefined) return {};
  return effort === 'none' ? { thinking: { type: 'disabled' } } : { thinking: { type: 'adaptive' }, effort };
}
