import { dig, isObject, type JsonObject } from '../../../core/json.ts';

/** Gives a chat completion's tool calls and usage the shape that the protocol promises and servers do not keep to. */
export function repairCompletion(body: unknown): unknown {
  const choice = dig(body, 'choices', 0);
  if (!isObject(body) || !isObject(choice) || !isObject(choice.message)) return body;
  const calls = choice.message.tool_calls;
  const message = {
    ...choice.message,
    role: 'assistant',
    tool_calls: Array.isArray(calls) ? calls.map(repairCall) : undefined,
  };
  const isCounted = ['prompt_tokens', 'completion_tokens'].every((name) => typeof dig(body.usage, name) === 'number');
  return { ...body, choices: [{ ...choice, message }], usage: isCounted ? body.usage : undefined };
}

function repairCall(call: unknown): JsonObject {
  const name = dig(call, 'function', 'name');
  const input = dig(call, 'function', 'arguments') ?? '';
  return {
    ...(isObject(call) && call),
    id: String(dig(call, 'id') ?? ''),
    type: 'function',
    function: {
      name: typeof name === 'string' ? name : '',
      arguments: typeof input === 'string' ? input : JSON.stringify(input),
    },
  };
}
