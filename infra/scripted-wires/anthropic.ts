import { chatMessage } from './chat.ts';
import {
  type ChatBody,
  type ChatMessage,
  type Content,
  modelName,
  named,
  pieces,
  type Reply,
  type ServerEvent,
  sealed,
  type TypedEvent,
  textOf,
  type Usage,
  uniqueId,
  type Wire,
} from './wire.ts';

type Block =
  | { type: 'text'; text: string }
  | { type: 'thinking'; thinking: string }
  | { type: 'tool_use'; id: string; name: string; input: unknown }
  | { type: 'tool_result'; tool_use_id: string; content?: Content };

interface Message {
  role: 'system' | 'user' | 'assistant';
  content: string | Block[];
}

interface MessagesRequest {
  model: string;
  system?: Content;
  messages: Message[];
  tools?: { name: string; description?: string; input_schema?: unknown }[];
}

/** One content block, as it opens in a stream and as it ends up. */
interface Output {
  opened: object;
  deltas: object[];
  whole: object;
}

/** Anthropic Messages. */
export const anthropic: Wire<MessagesRequest> = { name: 'anthropic', callPrefix: 'toolu', asChat, whole, events };

function asChat({ model, system, messages, tools }: MessagesRequest): ChatBody {
  const prompt: ChatMessage[] = system ? [{ role: 'system', content: textOf(system) }] : [];
  return {
    model,
    messages: [...prompt, ...messages.flatMap(chatMessages)],
    tools: tools?.map(({ name, description, input_schema }) => ({
      type: 'function',
      function: { name, description, parameters: input_schema },
    })),
  };
}

function chatMessages({ role, content }: Message): ChatMessage[] {
  if (typeof content === 'string') return [{ role, content }];
  if (role === 'assistant') return [assistantMessage(content)];
  // Clients fold consecutive user messages and tool results into one message, a block for each.
  return content.flatMap((block): ChatMessage[] => {
    if (block.type === 'text') return [{ role, content: block.text }];
    if (block.type !== 'tool_result') return [];
    return [{ role: 'tool', tool_call_id: block.tool_use_id, content: textOf(block.content) }];
  });
}

function assistantMessage(blocks: Block[]): ChatMessage {
  const texts = blocks.filter((block) => block.type === 'text');
  return chatMessage({
    text: texts.length > 0 ? textOf(texts) : undefined,
    reasoning: blocks.find((block) => block.type === 'thinking')?.thinking,
    calls: blocks
      .filter((block) => block.type === 'tool_use')
      .map(({ id, name, input }) => ({ id, name, arguments: JSON.stringify(input) })),
  });
}

function whole(reply: Reply): object {
  return {
    id: uniqueId('msg'),
    type: 'message',
    role: 'assistant',
    model: modelName,
    content: outputs(reply).map((output) => output.whole),
    ...ending(reply),
    usage: reply.usage && reported(reply.usage),
  };
}

function events(reply: Reply): ServerEvent[] {
  const { usage } = reply;
  const opened = { content: [], stop_reason: null, usage: usage && reported({ ...usage, output: 1 }) };
  const blocks = outputs(reply).flatMap((output, index): TypedEvent[] => [
    { type: 'content_block_start', index, content_block: output.opened },
    ...(index === 0 ? [{ type: 'ping' }] : []),
    ...output.deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ]);
  return [
    { type: 'message_start', message: { ...whole(reply), ...opened } },
    ...blocks,
    { type: 'message_delta', delta: ending(reply), usage: usage && { output_tokens: usage.output } },
    { type: 'message_stop' },
  ].map(named);
}

function outputs({ reasoning, text, calls }: Reply): Output[] {
  return [
    ...(reasoning ? [thinkingBlock(reasoning)] : []),
    ...(text ? [textBlock(text)] : []),
    ...calls.map(toolBlock),
  ];
}

function thinkingBlock(thinking: string): Output {
  const signature = sealed(thinking);
  const deltas = pieces(thinking).map((piece) => ({ type: 'thinking_delta', thinking: piece }));
  return {
    opened: { type: 'thinking', thinking: '', signature: '' },
    deltas: [...deltas, { type: 'signature_delta', signature }],
    whole: { type: 'thinking', thinking, signature },
  };
}

function textBlock(text: string): Output {
  return {
    opened: { type: 'text', text: '' },
    deltas: pieces(text).map((piece) => ({ type: 'text_delta', text: piece })),
    whole: { type: 'text', text },
  };
}

function toolBlock({ id, name, arguments: json }: Reply['calls'][number]): Output {
  return {
    opened: { type: 'tool_use', id, name, input: {} },
    deltas: ['', ...pieces(json)].map((piece) => ({ type: 'input_json_delta', partial_json: piece })),
    whole: { type: 'tool_use', id, name, input: parsedIfJson(json) },
  };
}

function parsedIfJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function ending({ calls }: Reply): object {
  return { stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn', stop_sequence: null };
}

function reported({ input, output, cached = 0, cacheWrite = 0 }: Usage): object {
  return {
    input_tokens: input - cached - cacheWrite,
    cache_creation_input_tokens: cacheWrite,
    cache_read_input_tokens: cached,
    output_tokens: output,
  };
}
