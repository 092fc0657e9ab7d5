import { expect, test } from 'vitest';
import { wireSchema } from '../../../core/provider.ts';
import type { RawAnswer } from '../../../infra/scripted-model.ts';
import { after, answering, failureFrom, replyFrom } from './model-server.ts';

const llamaCpp = (output: string): RawAnswer => ({
  status: 500,
  body: { error: { code: 500, message: `Failed to parse input at pos 22: ${output}`, type: 'server_error' } },
});
const ollama = (output: string): RawAnswer => ({
  status: 500,
  body: { error: { message: `error parsing tool call: raw='${output}', err=unexpected end of JSON input` } },
});

test.each([
  ['an unknown tool', llamaCpp, '<tool_call>\n{"name": "ledger.js", "arguments": {}}\n</tool_call>', 'ledger.js'],
  ['a call cut short', llamaCpp, '<tool_call>\n{"name": "bash", "arguments": {"command": "ec', 'bash'],
  ['a call in XML', llamaCpp, '<tool_call>\n<function=bash>\n<parameter=', 'bash'],
  ['words that an error might use', llamaCpp, '<tool_call>rate_limit, invalid_api_key, prompt is too long', 'unnamed'],
  ['bare arguments', ollama, '{"content": {"name": "shop"', 'unnamed'],
])("a 500 for %s is the model's own broken call, on every wire", async (_, answer, malformed, name) => {
  for (const wire of wireSchema.options) {
    const { endpoint } = await answering(answer(malformed), wire);
    const reply = await replyFrom(endpoint);
    expect(reply).toMatchObject({ parts: [{ id: 'call00001', name, input: {}, malformed }], usage: null });
    expect(await replyFrom(endpoint, { messages: after(reply) })).toMatchObject({ parts: [{ id: 'call00002' }] });
  }
});

test('the same 500 is a fault when no tools were offered', async () => {
  const { endpoint } = await answering(llamaCpp('Hello'));
  expect(await failureFrom(endpoint, { tools: [] })).toMatchObject({ kind: 'transient' });
});
