import { describe, expect, test } from 'vitest';
import { type Reply, toolCallsOf } from '../../../core/conversation.ts';
import { costOf } from '../../../core/pricing.ts';
import type { Wire } from '../../../core/provider.ts';
import type { RawAnswer } from '../../../infra/scripted-model.ts';
import { after, answering, chatCall, completion, failureFrom, replyFrom, scripted } from './model-server.ts';

/** Asks twice, and returns both replies and the first as the second request replayed it. */
async function twoTurns(answer: RawAnswer, wire: Wire): Promise<{ first: Reply; second: Reply; replayed: unknown }> {
  const { endpoint, requests } = await answering(answer, wire);
  const first = await replyFrom(endpoint);
  const second = await replyFrom(endpoint, { messages: after(first) });
  const [, , replayed] = (requests[1]?.body.messages ?? []) as unknown[];
  return { first, second, replayed };
}

describe.each(['chat', 'openrouter'] as const)('on the %s wire', (wire) => {
  const calling = (name: string, input: unknown): RawAnswer =>
    completion({ tool_calls: [{ ...chatCall, function: { name, arguments: input } }] });

  test.each(['{"command": "l', '[1]', 'null', '"ls"'])('arguments %s are kept, and replayed as {}', async (sent) => {
    const { first, replayed } = await twoTurns(calling('bash', sent), wire);
    expect(first.parts).toEqual([{ type: 'tool-call', id: 'call_1', name: 'bash', input: {}, malformed: sent }]);
    expect(replayed).toMatchObject({ tool_calls: [{ function: { arguments: '{}' } }] });
  });

  test.each([
    [{ command: 'ls' }, { command: 'ls' }],
    ['', {}],
    [null, {}],
  ])('arguments sent as %j are read as %j', async (sent, input) => {
    const { first } = await twoTurns(calling('bash', sent), wire);
    expect(first.parts).toEqual([{ type: 'tool-call', id: 'call_1', name: 'bash', input }]);
  });

  test('a name that providers refuse is kept, and replayed in a legal form', async () => {
    const { first, replayed } = await twoTurns(calling('bash<|end|>', '{}'), wire);
    expect(first.parts).toMatchObject([{ name: 'bash<|end|>' }]);
    expect(replayed).toMatchObject({ tool_calls: [{ function: { name: 'bash__end__' } }] });
  });

  test('empty and repeated ids become unique, and a call with no function spoils nothing', async () => {
    const calls = [{ id: '' }, null, chatCall, chatCall, { ...chatCall, id: 'call00006' }];
    const { first, second } = await twoTurns(completion({ tool_calls: calls }), wire);
    expect(toolCallsOf(first.parts).map(({ name }) => name)).toEqual(['unnamed', 'unnamed', 'bash', 'bash', 'bash']);
    const ids = toolCallsOf([...first.parts, ...second.parts]).map(({ id }) => id);
    expect(new Set(ids.filter(Boolean)).size).toBe(10);
  });

  test.each(['stop', 'something_new'])('calls count under the finish reason %s', async (finishReason) => {
    const { first } = await twoTurns(completion({ tool_calls: [chatCall] }, finishReason), wire);
    expect(first).toMatchObject({ finishReason, servedModel: 'served', parts: [{ input: { command: 'ls' } }] });
  });

  test.each([undefined, null, {}, { prompt_tokens: 5 }, { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 }])(
    'usage %j is unknown, not zero',
    async (usage) => {
      const { first } = await twoTurns(completion({ content: 'hi' }, 'stop', usage), wire);
      expect(first.usage).toBeNull();
    },
  );

  test('cached tokens are counted and priced apart, and the raw usage is kept', async () => {
    const details = { cached_tokens: 900, cache_write_tokens: 50 };
    const usage = { prompt_tokens: 1000, completion_tokens: 10, total_tokens: 1010, prompt_tokens_details: details };
    const { first } = await twoTurns(completion({ content: 'hi' }, 'stop', usage), wire);
    expect(first.usage).toEqual({ inputTokens: 1000, cachedTokens: 900, cacheWriteTokens: 50, outputTokens: 10 });
    expect(first.rawUsage).toEqual(usage);
    expect(costOf(first.usage, { input: 10, cachedInput: 1, output: 30 })).toBeCloseTo(0.0022, 9);
  });

  describe.each([
    ['a tool call', { tool_calls: [chatCall] }],
    ['only text', { content: 'Done.' }],
  ])('a reply with %s', (_, message) => {
    const signed = { type: 'reasoning.text', text: 'Hm.', signature: 'sig', format: 'anthropic-claude-v1' };
    const summary = { type: 'reasoning.summary', summary: 'Hm.', format: 'openai-responses-v1' };
    const encrypted = { type: 'reasoning.encrypted', data: 'blob' };

    test.each([
      ['signed', [signed]],
      ["encrypted under the call's id", [{ ...encrypted, id: chatCall.id, format: 'google-gemini-v1' }]],
      ['encrypted under another id', [summary, { ...encrypted, id: 'rs_1', format: 'openai-responses-v1' }]],
    ])('gives back reasoning details that are %s', async (_, details) => {
      const { replayed } = await twoTurns(completion({ ...message, reasoning_details: details }), wire);
      expect(replayed).toMatchObject({ ...message, reasoning_details: details });
    });
  });
});

test.each([
  { reasoning_content: 'Hm.' },
  { reasoning_content: '' },
  { reasoning: 'Hm.' },
  { reasoning: 'Hm.', reasoning_content: 'Hm.' },
  { extra_content: { google: { thought_signature: 'sig' } } },
  { tool_calls: [{ ...chatCall, extra_content: { google: { thought_signature: 'sig' } } }] },
])('a chat message with %j is replayed exactly', async (fields) => {
  const message = { role: 'assistant', content: 'Looking.', tool_calls: [chatCall], ...fields };
  expect((await twoTurns(completion(message), 'chat')).replayed).toEqual(message);
});

test('reasoning tokens that appear only in the total count as output', async () => {
  const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 400 };
  expect((await twoTurns(completion({ content: 'hi' }, 'stop', usage), 'chat')).first.usage?.outputTokens).toBe(300);
});

test('half of a character that was cut in two is not sent', async () => {
  const endpoint = await scripted(({ body }) => ({ text: body.messages[0]?.content ?? '' }));
  const reply = await replyFrom(endpoint, { messages: [{ role: 'user', text: 'cut \ud83d' }] });
  expect(reply.parts).toEqual([{ type: 'text', text: 'cut \ufffd' }]);
});

test('the scripted model tells its script the turn, names itself and estimates usage', async () => {
  const endpoint = await scripted(({ turn }) => ({ calls: [{ name: 'bash', input: { turn } }] }));
  const first = await replyFrom(endpoint);
  const second = await replyFrom(endpoint, { messages: after(first) });
  expect(second).toMatchObject({ servedModel: 'scripted', parts: [{ input: { turn: 2 } }] });
  expect(second.usage?.inputTokens).toBeGreaterThan(first.usage?.inputTokens ?? Number.NaN);
});

test('a script that throws becomes a server error with its message', async () => {
  const endpoint = await scripted(() => Promise.reject(new Error('no such turn')));
  expect(await failureFrom(endpoint)).toMatchObject({
    kind: 'transient',
    message: expect.stringContaining('no such turn'),
  });
});
