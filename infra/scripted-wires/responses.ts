import { asChat, type ResponsesRequest, type Tool, toolsOf } from './responses-request.ts';
import {
  modelName,
  named,
  nowInSeconds,
  pieces,
  type Reply,
  type ServerEvent,
  sealed,
  type TypedEvent,
  type Usage,
  uniqueId,
  type Wire,
} from './wire.ts';

/** One output item: the whole of it, the fields that differ when it opens in a stream, and the events in between. */
interface Output {
  item: { id: string; type: string; [field: string]: unknown };
  opened: object;
  steps: TypedEvent[];
}

/** OpenAI Responses. */
export const responses: Wire<ResponsesRequest> = {
  name: 'responses',
  callPrefix: 'call',
  asChat,
  whole: (reply, raw) => response(outputs(reply, raw), reply.usage),
  events,
};

function response(made: Output[], usage: Usage | undefined): object {
  return {
    id: uniqueId('resp'),
    object: 'response',
    created_at: nowInSeconds(),
    status: 'completed',
    error: null,
    incomplete_details: null,
    model: modelName,
    output: made.map(({ item }) => item),
    usage: usage && reported(usage),
  };
}

function events(reply: Reply, raw: ResponsesRequest): ServerEvent[] {
  const made = outputs(reply, raw);
  const completed = response(made, reply.usage);
  const started = { ...completed, status: 'in_progress', output: [], usage: null };
  return [
    { type: 'response.created', response: started },
    { type: 'response.in_progress', response: started },
    ...made.flatMap(({ item, opened, steps }, output_index) => [
      { type: 'response.output_item.added', output_index, item: { ...item, ...opened } },
      ...steps.map((step) => ({ ...step, item_id: item.id, output_index })),
      { type: 'response.output_item.done', output_index, item },
    ]),
    { type: 'response.completed', response: completed },
  ].map((event, sequence_number) => named({ ...event, sequence_number }));
}

function outputs({ reasoning, text, calls }: Reply, raw: ResponsesRequest): Output[] {
  const tools = toolsOf(raw);
  return [
    ...(reasoning ? [reasoningItem(reasoning)] : []),
    ...(text === undefined ? [] : [messageItem(text)]),
    ...calls.map((call) => callItem(call, tools)),
  ];
}

function reasoningItem(text: string): Output {
  const part = { type: 'summary_text', text };
  return {
    item: { id: uniqueId('rs'), type: 'reasoning', summary: [part], encrypted_content: sealed(text) },
    opened: { summary: [] },
    steps: [
      { type: 'response.reasoning_summary_part.added', part: { ...part, text: '' } },
      ...pieces(text).map((delta) => ({ type: 'response.reasoning_summary_text.delta', delta })),
      { type: 'response.reasoning_summary_text.done', text },
      { type: 'response.reasoning_summary_part.done', part },
    ].map((step) => ({ ...step, summary_index: 0 })),
  };
}

function messageItem(text: string): Output {
  const part = { type: 'output_text', text, annotations: [], logprobs: [] };
  return {
    item: { id: uniqueId('msg'), type: 'message', status: 'completed', role: 'assistant', content: [part] },
    opened: { status: 'in_progress', content: [] },
    steps: [
      { type: 'response.content_part.added', part: { ...part, text: '' } },
      ...pieces(text).map((delta) => ({ type: 'response.output_text.delta', delta, logprobs: [] })),
      { type: 'response.output_text.done', text, logprobs: [] },
      { type: 'response.content_part.done', part },
    ].map((step) => ({ ...step, content_index: 0 })),
  };
}

/** A script gives only a name, so the tool's declaration decides the call's namespace and kind. */
function callItem({ id, name, arguments: input }: Reply['calls'][number], tools: Tool[]): Output {
  const tool = tools.find((each) => each.name === name);
  const [type, field, prefix] =
    tool?.type === 'custom'
      ? (['custom_tool_call', 'input', 'ctc'] as const)
      : (['function_call', 'arguments', 'fc'] as const);
  return {
    item: {
      id: uniqueId(prefix),
      type,
      status: 'completed',
      call_id: id,
      name,
      namespace: tool?.namespace,
      [field]: input,
    },
    opened: { status: 'in_progress', [field]: '' },
    steps: [
      ...pieces(input).map((delta) => ({ type: `response.${type}_${field}.delta`, delta })),
      { type: `response.${type}_${field}.done`, [field]: input },
    ],
  };
}

function reported({ input, output, cached = 0, cacheWrite }: Usage): object {
  return {
    input_tokens: input,
    input_tokens_details: { cached_tokens: cached, cache_write_tokens: cacheWrite },
    output_tokens: output,
    output_tokens_details: { reasoning_tokens: 0 },
    total_tokens: input + output,
  };
}
