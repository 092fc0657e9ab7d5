import type { ReplyPart } from '../conversation.ts';
import { dig, isObject, type JsonObject, objectsOf, stringOf } from '../json.ts';
import { budgetMessage, count, counted, defined, roleOf, textIn, toolCall } from './content.ts';
import type { AnswerFormat, GatewayWire, RequestFormat } from './wire.ts';

const requests: RequestFormat = {
  field: 'messages',
  itemsOf: (body) => objectsOf(body.messages),
  systemOf: () => '',
  followedBy: (item, texts) => [item, ...texts.map((content) => ({ role: 'user', content }))],

  readItem({ role, content, tool_call_id: id }) {
    if (role !== 'tool') return { role: roleOf(role), text: textIn(content), results: [] };
    return { role: 'user', text: '', results: [{ id: stringOf(id), text: textIn(content), isError: false }] };
  },

  pin(body, { model, providerWire, sampling, seed }) {
    const { temperature, topP, maxOutputTokens, reasoningEffort: effort } = sampling;
    const limits = ['max_completion_tokens', 'max_tokens'].filter((name) => name in body);
    const reasoning =
      providerWire === 'openrouter'
        ? { reasoning: { effort }, reasoning_effort: undefined }
        : { reasoning_effort: effort };
    return {
      ...body,
      ...defined({ model, temperature, top_p: topP, seed }),
      ...defined(
        Object.fromEntries((limits.length > 0 ? limits : ['max_tokens']).map((name) => [name, maxOutputTokens])),
      ),
      ...(effort && reasoning),
      // A stream has no usage unless it is asked for.
      ...(body.stream === true && { stream_options: { ...Object(body.stream_options), include_usage: true } }),
    };
  },
};

const answers: AnswerFormat = {
  stageOf: (chunk) => (objectsOf(chunk.choices).some((choice) => choice.finish_reason) ? 'ends' : 'open'),
  errorIn: (chunk) => chunk.error ?? dig(chunk, 'choices', 0, 'error'),

  assemble(chunks) {
    const choices = chunks.flatMap((chunk) => objectsOf(chunk.choices)).filter(({ index = 0 }) => index === 0);
    const finish = choices.findLast((choice) => choice.finish_reason)?.finish_reason;
    if (!finish) return null;
    const deltas = choices.map(({ delta }) => Object(delta));
    const message = deltas
      .map(({ tool_calls: _, ...rest }) => rest)
      .reduce(joined, { role: 'assistant', content: null });
    const calls = callsFrom(deltas.flatMap((delta) => objectsOf(delta.tool_calls)));
    const { id, created, model } = chunks.findLast((chunk) => chunk.model) ?? {};
    return {
      ...{ id, object: 'chat.completion', created, model, usage: chunks.findLast((chunk) => chunk.usage)?.usage },
      choices: [
        { index: 0, message: { ...message, ...(calls.length > 0 && { tool_calls: calls }) }, finish_reason: finish },
      ],
    };
  },

  stream({ choices, usage, ...rest }) {
    const { message, finish_reason } = objectsOf(choices)[0] ?? {};
    const calls = objectsOf(dig(message, 'tool_calls')).map((call, index) => ({ index, ...call }));
    const delta = { ...Object(message), tool_calls: calls.length > 0 ? calls : undefined };
    const chunks = [{ choices: [{ index: 0, delta }] }, { choices: [{ index: 0, delta: {}, finish_reason }], usage }];
    const lines = chunks.map((chunk) => JSON.stringify({ ...rest, object: 'chat.completion.chunk', ...chunk }));
    return [...lines, '[DONE]'].map((line) => `data: ${line}\n\n`).join('');
  },

  read({ choices, model, usage }) {
    const { message, finish_reason: finish } = objectsOf(choices)[0] ?? {};
    if (!isObject(message)) return null;
    const [reasoning, text] = [stringOf(message.reasoning_content || message.reasoning), textIn(message.content)];
    const parts: ReplyPart[] = [
      ...(reasoning ? [{ type: 'reasoning', text: reasoning } as const] : []),
      ...(text ? [{ type: 'text', text } as const] : []),
      ...objectsOf(message.tool_calls).map((call) =>
        toolCall(call.id, dig(call, 'function', 'name'), dig(call, 'function', 'arguments')),
      ),
    ];
    const reported = (...path: string[]): number => count(dig(usage, ...path));
    const inputTokens = reported('prompt_tokens');
    const tokens = {
      inputTokens,
      cachedTokens: reported('prompt_tokens_details', 'cached_tokens'),
      cacheWriteTokens: reported('prompt_tokens_details', 'cache_write_tokens'),
      // Some servers bill reasoning but count it only in the total.
      outputTokens: Math.max(reported('completion_tokens'), reported('total_tokens') - inputTokens),
    };
    return {
      parts,
      finishReason: stringOf(finish) || null,
      servedModel: stringOf(model) || null,
      usage: counted(tokens),
      rawUsage: usage,
    };
  },
};

/** These come whole, and some servers repeat them in every delta. */
const wholeFields = ['role', 'id', 'type', 'name'];

/** Texts and lists grow, and anything else is replaced. */
function joined(sum: JsonObject, delta: JsonObject): JsonObject {
  const fields = Object.entries(delta).flatMap(([name, more]) => {
    const before = sum[name];
    if (more === null || (more === '' && before)) return [];
    if (typeof before === 'string' && !wholeFields.includes(name)) return [[name, before + stringOf(more)]];
    if (Array.isArray(before) && Array.isArray(more)) return [[name, [...before, ...more]]];
    return [[name, isObject(before) && isObject(more) ? joined(before, more) : more]];
  });
  return { ...sum, ...Object.fromEntries(fields) };
}

/** Some servers give no index, or the same one to every call, so a new id also starts a new call. */
function callsFrom(deltas: readonly JsonObject[]): JsonObject[] {
  const calls: { index: unknown; call: JsonObject }[] = [];
  for (const { index, ...delta } of deltas) {
    const open = calls.findLast((each) => each.index === index);
    if (open && (!delta.id || delta.id === open.call.id)) open.call = joined(open.call, delta);
    else calls.push({ index, call: delta });
  }
  return calls.map(({ call }) => call);
}

export const chat: GatewayWire = {
  name: 'chat',
  path: 'chat/completions',
  requests,
  answers,
  refusal: { status: 402, body: { error: { type: 'billing_error', code: 'budget_exceeded', message: budgetMessage } } },
};
