import { type ChatBody, type ChatMessage, type Content, textOf } from './wire.ts';

export interface Tool {
  type: string;
  /** Provider-side tools have only a type. */
  name?: string;
  description?: string;
  parameters?: unknown;
  tools?: Tool[];
  namespace?: string;
}

type Item =
  | { type?: 'message'; role: 'system' | 'developer' | 'user' | 'assistant'; content: Content }
  | { type: 'reasoning'; summary?: Content }
  | { type: 'item_reference' }
  | { type: 'function_call'; call_id: string; name: string; arguments: string }
  | { type: 'custom_tool_call'; call_id: string; name: string; input: string }
  | { type: 'function_call_output' | 'custom_tool_call_output'; call_id: string; output: Content }
  | { type: 'additional_tools'; tools: Tool[] };

export interface ResponsesRequest {
  model: string;
  instructions?: string | null;
  input?: string | Item[];
  tools?: Tool[];
}

export function asChat(raw: ResponsesRequest): ChatBody {
  const messages: ChatMessage[] = raw.instructions ? [{ role: 'system', content: raw.instructions }] : [];
  for (const message of itemsOf(raw).flatMap((item) => chatMessageOf(item) ?? [])) {
    const last = messages.at(-1);
    if (last?.role === 'assistant' && message.role === 'assistant') merge(last, message);
    else messages.push(message);
  }
  const tools: ChatBody['tools'] = toolsOf(raw).map(({ type, name = type, description, parameters }) => ({
    type: 'function',
    function: { name, description, parameters },
  }));
  return { model: raw.model, messages, tools: tools.length > 0 ? tools : undefined };
}

/** Every tool on offer, wherever the request declares it. */
export function toolsOf(raw: ResponsesRequest): Tool[] {
  const additional = itemsOf(raw).flatMap((item) => (item.type === 'additional_tools' ? item.tools : []));
  return [...(raw.tools ?? []), ...additional].flatMap((tool) =>
    tool.type === 'namespace' ? (tool.tools ?? []).map((member) => ({ ...member, namespace: tool.name })) : tool,
  );
}

function itemsOf({ input = [] }: ResponsesRequest): Item[] {
  return typeof input === 'string' ? [{ role: 'user', content: input }] : input;
}

function chatMessageOf(item: Item): ChatMessage | undefined {
  switch (item.type) {
    case undefined:
    case 'message':
      return { role: item.role === 'developer' ? 'system' : item.role, content: textOf(item.content) };
    case 'reasoning':
      return { role: 'assistant', content: null, reasoning_content: textOf(item.summary) };
    // Nothing is stored to look up, but the reply still counts as a turn.
    case 'item_reference':
      return { role: 'assistant', content: null };
    case 'function_call':
    case 'custom_tool_call': {
      const call = { name: item.name, arguments: item.type === 'function_call' ? item.arguments : item.input };
      return { role: 'assistant', content: null, tool_calls: [{ id: item.call_id, type: 'function', function: call }] };
    }
    case 'function_call_output':
    case 'custom_tool_call_output':
      return { role: 'tool', tool_call_id: item.call_id, content: textOf(item.output) };
    default:
      return undefined;
  }
}

function merge(reply: ChatMessage, { content, tool_calls, reasoning_content }: ChatMessage): void {
  if (content !== null) reply.content = reply.content === null ? content : `${reply.content}\n${content}`;
  if (tool_calls) reply.tool_calls = [...(reply.tool_calls ?? []), ...tool_calls];
  reply.reasoning_content ??= reasoning_content;
}
