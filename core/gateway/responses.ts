import type { ReplyPart } from '../conversation.ts';
import { dig, isObject, type JsonObject, objectsOf, stringOf } from '../json.ts';
import { budgetMessage, count, counted, defined, namedEvents, roleOf, textIn, toolCall } from './content.ts';
import type { AnswerFormat, GatewayWire, RequestFormat } from './wire.ts';

const userMessage = (text: string): JsonObject => ({
  type: 'message',
  role: 'user',
  content: [{ type: 'input_text', text }],
});

const requests: RequestFormat = {
  field: 'input',
  itemsOf: ({ input }) => (typeof input === 'string' ? [userMessage(input)] : objectsOf(input)),
  systemOf: (body) => stringOf(body.instructions),
  followedBy: (item, texts) => [item, ...texts.map(userMessage)],

  readItem({ type, role, content, call_id: id, output }) {
    if (stringOf(type).endsWith('_output'))
      return { role: 'user', text: '', results: [{ id: stringOf(id), text: textIn(output), isError: false }] };
    const isModels = type === 'reasoning' || stringOf(type).endsWith('_call');
    return { role: isModels ? 'assistant' : roleOf(role ?? 'system'), text: textIn(content), results: [] };
  },

  pin(body, { model, sampling: { temperature, topP, maxOutputTokens, reasoningEffort: effort } }) {
    const reasoning = effort && { ...Object(body.reasoning), effort };
    return { ...body, ...defined({ model, temperature, top_p: topP, max_output_tokens: maxOutputTokens, reasoning }) };
  },
};

const isLast = ({ type }: JsonObject): boolean => type === 'response.completed' || type === 'response.incomplete';
const isItem = ({ type }: JsonObject): boolean => type === 'response.output_item.done';

const answers: AnswerFormat = {
  stageOf: (event) => (isLast(event) ? 'ends' : isItem(event) && dig(event, 'item', 'call_id') ? 'acts' : 'open'),
  errorIn: (event) => (event.type === 'error' ? (event.error ?? event) : dig(event, 'response', 'error')),

  assemble(events) {
    const response = events.findLast(isLast)?.response;
    if (!isObject(response)) return null;
    const items = events.filter(isItem).map(({ item }) => item);
    return { ...response, output: items.length > 0 ? items : response.output };
  },

  stream(response) {
    const events = [
      { type: 'response.created', response: { ...response, status: 'in_progress', output: [], usage: null } },
      ...objectsOf(response.output).flatMap((item, output_index) => {
        const place = { item_id: item.id, output_index, content_index: 0 };
        const emptied = {
          ...item,
          ...('content' in item && { content: [] }),
          ...('arguments' in item && { arguments: '' }),
        };
        const text = [
          { type: 'response.content_part.added', ...place, part: { type: 'output_text', text: '', annotations: [] } },
          { type: 'response.output_text.delta', ...place, delta: textIn(item.content) },
        ];
        return [
          { type: 'response.output_item.added', output_index, item: emptied },
          ...(item.type === 'message' ? text : []),
          ...(item.type === 'function_call'
            ? [{ type: 'response.function_call_arguments.delta', ...place, delta: item.arguments }]
            : []),
          { type: 'response.output_item.done', output_index, item },
        ];
      }),
      { type: response.status === 'incomplete' ? 'response.incomplete' : 'response.completed', response },
    ];
    return namedEvents(events.map((event, sequence_number) => ({ ...event, sequence_number })));
  },

  read({ output, status, incomplete_details: cut, model, usage }) {
    if (!Array.isArray(output)) return null;
    const tokens = {
      inputTokens: count(dig(usage, 'input_tokens')),
      cachedTokens: count(dig(usage, 'input_tokens_details', 'cached_tokens')),
      cacheWriteTokens: count(dig(usage, 'input_tokens_details', 'cache_write_tokens')),
      outputTokens: count(dig(usage, 'output_tokens')),
    };
    const finishReason = stringOf(dig(cut, 'reason') ?? status) || null;
    return {
      parts: objectsOf(output).flatMap(partsOf),
      finishReason,
      servedModel: stringOf(model) || null,
      usage: counted(tokens),
      rawUsage: usage,
    };
  },
};

function partsOf(item: JsonObject): ReplyPart[] {
  const { type, call_id: id, name, input, action, operation } = item;
  if (type === 'message') return [{ type: 'text', text: textIn(item.content) }];
  if (type === 'reasoning') return [{ type, text: textIn(item.summary) || textIn(item.content) }];
  return id === undefined ? [] : [toolCall(id, name ?? type, item.arguments ?? defined({ input, action, operation }))];
}

export const responses: GatewayWire = {
  name: 'responses',
  path: 'responses',
  requests,
  answers,
  // Codex tries a 402 six times.
  refusal: {
    status: 400,
    body: { error: { type: 'invalid_request_error', code: 'budget_exceeded', message: budgetMessage } },
  },
};
