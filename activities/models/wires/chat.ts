import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type {
  JSONObject,
  LanguageModelV3Content,
  LanguageModelV3Message,
  LanguageModelV3Usage,
} from '@ai-sdk/provider';
import { dig } from '../../../core/json.ts';
import type { WireRequest, WireResult } from './wire.ts';

export { repairCompletion as repair } from './repair-completion.ts';

/** What a reply's reasoning part remembers, so that the server gets back what it sent, under the names it used. */
type Echo = { reasoningFields: string[]; otherFields: JSONObject };

export async function generate({ connection, model, reasoningEffort, call }: WireRequest): Promise<WireResult> {
  // The package replays Gemini's thought signatures only under this name, which changes nothing else.
  const provider = createOpenAICompatible({ ...connection, name: 'google' });
  const result = await provider.chatModel(model).doGenerate({
    ...call,
    prompt: call.prompt.map(withEchoedFields),
    providerOptions: { openaiCompatible: { reasoningEffort } },
  });
  const message = dig(result.response?.body, 'choices', 0, 'message') as JSONObject;
  return { ...result, content: withEcho(result.content, message), usage: withAllTokens(result.usage) };
}

function withEcho(content: LanguageModelV3Content[], message: JSONObject): LanguageModelV3Content[] {
  const sent = (fields: string[]): string[] => fields.filter((field) => (message[field] ?? null) !== null);
  const reasoningFields = sent(['reasoning_content', 'reasoning']);
  const others = sent(['reasoning_details', 'extra_content']);
  if (reasoningFields.length + others.length === 0) return content;
  const echo: Echo = { reasoningFields, otherFields: Object.fromEntries(others.map((name) => [name, message[name]])) };
  const text = String(message.reasoning_content || message.reasoning || '');
  return [
    { type: 'reasoning', text, providerMetadata: { chat: echo } },
    ...content.filter((part) => part.type !== 'reasoning' || part.text !== text),
  ];
}

function withEchoedFields(message: LanguageModelV3Message): LanguageModelV3Message {
  if (message.role !== 'assistant') return message;
  const [first, ...rest] = message.content;
  if (first?.type !== 'reasoning' || !first.providerOptions?.chat) return message;
  const { reasoningFields, otherFields } = first.providerOptions.chat as Echo;
  const reasoning = Object.fromEntries(reasoningFields.map((field) => [field, first.text]));
  return { role: 'assistant', content: rest, providerOptions: { openaiCompatible: { ...reasoning, ...otherFields } } };
}

/** Some servers bill reasoning but count it only in the total, and gateways report writes to the cache. */
function withAllTokens({ inputTokens, outputTokens, raw }: LanguageModelV3Usage): LanguageModelV3Usage {
  const reported = (...path: string[]): number => Number(dig(raw, ...path)) || 0;
  const output = Math.max(reported('completion_tokens'), reported('total_tokens') - reported('prompt_tokens'));
  return {
    inputTokens: { ...inputTokens, cacheWrite: reported('prompt_tokens_details', 'cache_write_tokens') },
    outputTokens: { ...outputTokens, total: output },
    raw,
  };
}
