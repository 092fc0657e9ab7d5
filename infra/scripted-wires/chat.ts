import {
  type ChatBody,
  type ChatMessage,
  modelName,
  nowInSeconds,
  pieces,
  type Reply,
  type ServerEvent,
  textOf,
  type Usage,
  uniqueId,
  type Wire,
} from './wire.ts';

interface ChatRequest extends ChatBody {
  stream_options?: { include_usage?: boolean };
}

/** OpenAI Chat Completions. */
export const chat: Wire<ChatRequest> = { name: 'chat', callPrefix: 'call', asChat, whole, events };

/** Content may also be sent as a list of parts. */
function asChat(raw: ChatRequest): ChatBody {
  const asText = (message: ChatMessage): ChatMessage =>
    Array.isArray(message.content) ? { ...message, content: textOf(message.content) } : message;
  return { ...raw, messages: raw.messages.map(asText) };
}

export function chatMessage({ text, reasoning, calls }: Reply): ChatMessage {
  const toolCalls = calls.map(({ id, ...call }) => ({ id, type: 'function', function: call }));
  return {
    role: 'assistant',
    content: text ?? null,
    reasoning_content: reasoning,
    tool_calls: calls.length > 0 ? toolCalls : undefined,
  };
}

function whole(reply: Reply): object {
  return {
    id: uniqueId('chatcmpl'),
    object: 'chat.completion',
    created: nowInSeconds(),
    model: modelName,
    choices: [{ index: 0, message: chatMessage(reply), finish_reason: finishReason(reply) }],
    usage: reply.usage && reported(reply.usage),
  };
}

function events(reply: Reply, raw: ChatRequest): ServerEvent[] {
  const withUsage = raw.stream_options?.include_usage;
  const head = { id: uniqueId('chatcmpl'), object: 'chat.completion.chunk', created: nowInSeconds(), model: modelName };
  const chunk = (delta: object, finish: string | null = null): object => ({
    ...head,
    choices: [{ index: 0, delta, finish_reason: finish }],
    usage: withUsage ? null : undefined,
  });
  const chunks = [
    chunk({ role: 'assistant', content: reply.text === undefined ? null : '' }),
    ...pieces(reply.reasoning).map((piece) => chunk({ reasoning_content: piece })),
    ...pieces(reply.text).map((content) => chunk({ content })),
    ...reply.calls.flatMap(({ id, name, arguments: json }, index) => [
      chunk({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] }),
      ...pieces(json).map((piece) => chunk({ tool_calls: [{ index, function: { arguments: piece } }] })),
    ]),
    chunk({}, finishReason(reply)),
  ];
  if (withUsage && reply.usage) chunks.push({ ...head, choices: [], usage: reported(reply.usage) });
  return [...chunks.map((each) => ({ data: JSON.stringify(each) })), { data: '[DONE]' }];
}

const finishReason = ({ calls }: Reply): string => (calls.length > 0 ? 'tool_calls' : 'stop');

function reported({ input, output, cached = 0, cacheWrite }: Usage): object {
  return {
    prompt_tokens: input,
    completion_tokens: output,
    total_tokens: input + output,
    prompt_tokens_details: { cached_tokens: cached, cache_write_tokens: cacheWrite },
  };
}
