import type { ReplyPart } from '../conversation.ts';
import { dig, isObject, type JsonObject, objectsOf, parseJson, stringOf } from '../json.ts';
import { budgetMessage, count, counted, defined, namedEvents, roleOf, textIn, toolCall } from './content.ts';
import type { AnswerFormat, GatewayWire, RequestFormat } from './wire.ts';

const leastThinkingTokens = 1024;

const blocksOf = (content: unknown): JsonObject[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : objectsOf(content);

const requests: RequestFormat = {
  field: 'messages',
  itemsOf: (body) => objectsOf(body.messages),
  systemOf: (body) => textIn(body.system),
  followedBy: (item, texts) => [{ ...item, content: [...blocksOf(item.content), ...texts.flatMap(blocksOf)] }],

  readItem({ role, content }) {
    const blocks = blocksOf(content);
    const results = blocks
      .filter(({ type }) => type === 'tool_result')
      .map((block) => ({
        id: stringOf(block.tool_use_id),
        text: textIn(block.content),
        isError: block.is_error === true,
      }));
    return { role: roleOf(role), text: textIn(blocks.filter(({ type }) => type !== 'tool_result')), results };
  },

  pin(body, { model, sampling: { temperature, topP, maxOutputTokens, reasoningEffort: effort } }, warn) {
    const samples = temperature !== undefined || topP !== undefined;
    // The provider takes only one of the two.
    const pinned = {
      ...body,
      ...defined({ model, max_tokens: maxOutputTokens }),
      ...(samples && { temperature, top_p: topP }),
    };
    if (effort && effort !== 'none')
      return { ...pinned, thinking: { type: 'adaptive' }, output_config: { ...Object(body.output_config), effort } };
    if (effort === 'none') return withoutThinking(pinned);
    if ((dig(body, 'thinking', 'type') ?? 'disabled') === 'disabled') return pinned;

    const room = (maxOutputTokens ?? Number.POSITIVE_INFINITY) - 1;
    const isTooLong = count(dig(body, 'thinking', 'budget_tokens')) > room;
    if (samples || (isTooLong && room < leastThinkingTokens)) {
      warn("the gateway turned thinking off, since the provider refuses it together with the spec's sampling");
      return withoutThinking(pinned);
    }
    return isTooLong ? { ...pinned, thinking: { ...Object(body.thinking), budget_tokens: room } } : pinned;
  },
};

function withoutThinking(body: JsonObject): JsonObject {
  const { context_management: management } = body;
  const edits = objectsOf(dig(management, 'edits')).filter(({ type }) => !stringOf(type).startsWith('clear_thinking'));
  return {
    ...body,
    thinking: { type: 'disabled' },
    ...(isObject(management) && { context_management: { ...management, edits } }),
  };
}

/** The kinds of delta that add to a text field of their block, which has the same name in both. */
const growingFields = { text_delta: 'text', thinking_delta: 'thinking', signature_delta: 'signature' };

const answers: AnswerFormat = {
  stageOf: ({ type }) => (type === 'message_delta' ? 'ends' : type === 'content_block_stop' ? 'acts' : 'open'),
  errorIn: (event) => event.error,

  assemble(events) {
    const ofType = (type: string): JsonObject[] => events.filter((event) => event.type === type);
    const [message, endings] = [ofType('message_start')[0]?.message, ofType('message_delta')];
    if (!isObject(message) || endings.length === 0) return null;
    const deltas = ofType('content_block_delta');
    const content = ofType('content_block_start').map(({ index, content_block: block }) =>
      blockFrom(Object(block), objectsOf(deltas.filter((event) => event.index === index).map(({ delta }) => delta))),
    );
    // Each report is a running total, and may leave out or zero the input that has not changed.
    const reports = [message, ...endings].flatMap(({ usage }) => Object.entries(Object(usage)));
    const usage = Object.fromEntries(reports.filter(([name, value]) => value || name === 'output_tokens'));
    return { ...message, ...Object(endings.at(-1)?.delta), content, usage };
  },

  stream({ content, stop_reason, stop_sequence, ...message }) {
    const blocks = objectsOf(content).flatMap((block, index) => {
      const texts = Object.entries(growingFields).filter(([, field]) => field in block);
      const deltas: JsonObject[] = texts.map(([type, field]) => ({ type, [field]: block[field] }));
      const emptied = { ...block, ...Object.fromEntries(texts.map(([, field]) => [field, ''])) };
      if ('input' in block) {
        deltas.push({
          type: 'input_json_delta',
          partial_json: isObject(block.input) ? JSON.stringify(block.input) : block.input,
        });
        emptied.input = {};
      }
      return [
        { type: 'content_block_start', index, content_block: emptied },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ];
    });
    return namedEvents([
      { type: 'message_start', message: { ...message, content: [], stop_reason: null, stop_sequence: null } },
      ...blocks,
      { type: 'message_delta', delta: { stop_reason, stop_sequence }, usage: message.usage },
      { type: 'message_stop' },
    ]);
  },

  read({ content, stop_reason: finish, model, usage }) {
    if (!Array.isArray(content)) return null;
    // The provider's own compaction is billed, but left out of the totals.
    const bills = [usage, ...objectsOf(dig(usage, 'iterations')).filter(({ type }) => type === 'compaction')];
    const billed = (name: string): number => bills.reduce<number>((sum, bill) => sum + count(dig(bill, name)), 0);
    const cachedTokens = billed('cache_read_input_tokens');
    const cacheWriteTokens = billed('cache_creation_input_tokens');
    const inputTokens = billed('input_tokens') + cachedTokens + cacheWriteTokens;
    const tokens = { inputTokens, cachedTokens, cacheWriteTokens, outputTokens: billed('output_tokens') };
    const parts = objectsOf(content).flatMap(partsOf);
    return {
      parts,
      finishReason: stringOf(finish) || null,
      servedModel: stringOf(model) || null,
      usage: counted(tokens),
      rawUsage: usage,
    };
  },
};

function blockFrom(start: JsonObject, deltas: readonly JsonObject[]): JsonObject {
  const sum = (field: string): string => deltas.map((delta) => stringOf(delta[field])).join('');
  const grown = Object.values(growingFields).flatMap((field) =>
    sum(field) ? [[field, stringOf(start[field]) + sum(field)]] : [],
  );
  const input = sum('partial_json');
  return { ...start, ...Object.fromEntries(grown), ...(input && { input: parseJson(input) ?? input }) };
}

function partsOf(block: JsonObject): ReplyPart[] {
  if (block.type === 'text') return [{ type: 'text', text: stringOf(block.text) }];
  if (block.type === 'thinking') return [{ type: 'reasoning', text: stringOf(block.thinking) }];
  return block.type === 'tool_use' ? [toolCall(block.id, block.name, block.input)] : [];
}

export const anthropic: GatewayWire = {
  name: 'anthropic',
  path: 'messages',
  requests,
  answers,
  refusal: { status: 402, body: { type: 'error', error: { type: 'billing_error', message: budgetMessage } } },
};
