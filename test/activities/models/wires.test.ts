import { afterEach, describe, expect, test, vi } from 'vitest';
import { type Sampling, toolCallsOf } from '../../../core/conversation.ts';
import { type Wire, wireSchema } from '../../../core/provider.ts';
import { unsupportedOptions } from '../../../core/unsupported-options.ts';
import type { RawAnswer } from '../../../infra/scripted-model.ts';
import { after, answering, apiKey, chatCall, completion, opening, replyFrom } from './model-server.ts';

const input = { command: 'ls' };
const thinking = [
  { type: 'thinking', thinking: 'Hm.', signature: 'sig' },
  { type: 'redacted_thinking', data: 'blob' },
  { type: 'tool_use', id: 'call_1', name: 'bash', input },
];
const encrypted = { type: 'reasoning', id: 'rs_1', encrypted_content: 'blob', summary: [] };
const functionCall = { type: 'function_call', call_id: 'call_1', name: 'bash', arguments: JSON.stringify(input) };
const signedCall = { functionCall: { name: 'bash', args: input }, thoughtSignature: 'sig' };

/** One tool call, or else nothing at all, for 100 input tokens of which 60 were cached, and 10 output tokens. */
function answerOn(wire: Wire, { empty = false } = {}): RawAnswer {
  const unlessEmpty = (parts: object[]): object[] => (empty ? [] : parts);
  const chat = completion({ tool_calls: unlessEmpty([chatCall]) }, 'stop', {
    prompt_tokens: 100,
    completion_tokens: 10,
    total_tokens: 110,
    prompt_tokens_details: { cached_tokens: 60 },
  }).body;
  const bodies: Record<Wire, unknown> = {
    chat,
    openrouter: chat,
    responses: {
      id: 'resp_1',
      created_at: 1,
      model: 'served',
      output: unlessEmpty([encrypted, { ...functionCall, id: 'fc_1' }]),
      usage: { input_tokens: 100, output_tokens: 10, input_tokens_details: { cached_tokens: 60 } },
    },
    anthropic: {
      type: 'message',
      model: 'served',
      content: unlessEmpty(thinking),
      stop_reason: 'end_turn',
      usage: { input_tokens: 40, cache_read_input_tokens: 60, output_tokens: 10 },
    },
    gemini: {
      modelVersion: 'served',
      candidates: [{ content: { role: 'model', parts: unlessEmpty([signedCall]) }, finishReason: 'STOP' }],
      usageMetadata: {
        promptTokenCount: 100,
        cachedContentTokenCount: 60,
        candidatesTokenCount: 4,
        thoughtsTokenCount: 6,
      },
    },
  };
  return { status: 200, body: bodies[wire] };
}

async function secondRequest(wire: Wire, answer = answerOn(wire)): Promise<Record<string, unknown> | undefined> {
  const { endpoint, requests } = await answering(answer, wire);
  await replyFrom(endpoint, { messages: after(await replyFrom(endpoint)) });
  return requests[1]?.body;
}

afterEach(() => void vi.unstubAllEnvs());

describe.each(wireSchema.options)('the %s wire', (wire) => {
  test('gives the tool call, the usage and the served model', async () => {
    const { endpoint, requests } = await answering(answerOn(wire), wire);
    const reply = await replyFrom(endpoint);
    expect(toolCallsOf(reply.parts)).toMatchObject([{ name: 'bash', input }]);
    expect(reply.usage).toEqual({ inputTokens: 100, cachedTokens: 60, cacheWriteTokens: 0, outputTokens: 10 });
    expect(reply.servedModel).toBe('served');
    expect(JSON.stringify(requests[0]?.headers)).toContain(apiKey);
    expect(requests[0]?.url).toMatch(/^\/v1\/\w/);
  });

  test('takes no key from the environment', async () => {
    for (const name of ['OPENAI', 'ANTHROPIC', 'GOOGLE_GENERATIVE_AI', 'OPENROUTER'])
      vi.stubEnv(`${name}_API_KEY`, 'ambient');
    const { endpoint, requests } = await answering(answerOn(wire), wire);
    await replyFrom({ ...endpoint, apiKey: null });
    expect(JSON.stringify(requests)).not.toMatch(/ambient|authorization|api-key/);
  });

  test("carries a user's message after tool results", async () => {
    expect(JSON.stringify(await secondRequest(wire))).toMatch(/a\.txt.*Go on\./);
  });

  test('replays an empty reply with something in it', async () => {
    expect(JSON.stringify(await secondRequest(wire, answerOn(wire, { empty: true })))).toContain('(no reply)');
  });

  test('sends the effort, the output limit and any seed that it has room for, with no warning', async () => {
    const { endpoint, requests } = await answering(answerOn(wire), wire);
    const reply = await replyFrom(endpoint, {
      sampling: { reasoningEffort: 'high', maxOutputTokens: 777 },
      seed: 4242,
    });
    const sent = JSON.stringify(requests[0]?.body);
    expect(sent).toContain('"high"');
    expect(sent).toContain(':777');
    expect(sent.includes(':4242')).toBe(wire !== 'anthropic' && wire !== 'responses');
    expect(reply.warnings).toBeUndefined();
  });

  test('leaves the list of tools out when there are none', async () => {
    const { endpoint, requests } = await answering(answerOn(wire), wire);
    await replyFrom(endpoint, { tools: [] });
    expect(requests[0]?.body).not.toHaveProperty('tools');
  });
});

test("Anthropic's thinking goes back signed, and the prompt is marked for caching", async () => {
  const cached = { cache_control: { type: 'ephemeral' } };
  expect(await secondRequest('anthropic')).toMatchObject({
    system: [cached],
    messages: [{ content: [cached] }, { content: thinking }, { content: [{ type: 'tool_result' }, cached] }],
  });
});

test('Responses reasoning goes back encrypted, and the provider stores nothing', async () => {
  expect(await secondRequest('responses')).toMatchObject({
    store: false,
    include: ['reasoning.encrypted_content'],
    tools: [{ strict: false }],
    input: [{}, {}, encrypted, functionCall, { call_id: 'call_1', output: 'a.txt' }, { role: 'user' }],
  });
});

test('a Responses message states its type, as llama.cpp demands', async () => {
  const body = await secondRequest('responses', answerOn('responses', { empty: true }));
  expect(body?.input).toContainEqual(expect.objectContaining({ type: 'message', role: 'assistant' }));
});

test('a Responses call with no item id, as llama.cpp sends it, is read', async () => {
  const { endpoint } = await answering({ status: 200, body: { output: [functionCall] } }, 'responses');
  expect((await replyFrom(endpoint)).parts).toMatchObject([{ id: 'call_1', name: 'bash', input }]);
});

test("Gemini's thought signature goes back on its call", async () => {
  expect(await secondRequest('gemini')).toMatchObject({ contents: [{}, { parts: [signedCall] }, {}, {}] });
});

test("a call that Gemini could not parse is the model's empty reply, not a fault to retry", async () => {
  const body = { candidates: [{ finishReason: 'MALFORMED_FUNCTION_CALL' }] };
  const { endpoint } = await answering({ status: 200, body }, 'gemini');
  expect(await replyFrom(endpoint)).toMatchObject({ parts: [], finishReason: 'MALFORMED_FUNCTION_CALL' });
});

test('OpenRouter is asked to cache for Anthropic models only', async () => {
  const { endpoint, requests } = await answering(answerOn('openrouter'), 'openrouter');
  for (const model of ['anthropic/claude', 'qwen/qwen3'])
    await replyFrom({ ...endpoint, model }, { messages: opening });
  expect(requests.map(({ body }) => body.cache_control)).toEqual([{ type: 'ephemeral' }, undefined]);
});

test('a setting that is dropped for one model is named on the reply', async () => {
  const { endpoint } = await answering(answerOn('responses'), 'responses');
  const { warnings } = await replyFrom(endpoint, { sampling: { temperature: 0.5 } });
  expect(warnings).toEqual([expect.stringContaining('temperature')]);
});

test.each<Sampling>([
  { temperature: 1 },
  { temperature: 1.5 },
  { topP: 0.9 },
  { temperature: 0.5, topP: 0.9 },
  { temperature: 0.5, reasoningEffort: 'none' },
  { temperature: 0.5, reasoningEffort: 'low' },
  { topP: 0.9, reasoningEffort: 'low' },
  { reasoningEffort: 'xhigh' },
  { reasoningEffort: 'minimal' },
])('%j is called unsupported on the Anthropic wire exactly when it cannot be sent', async (sampling) => {
  const { endpoint } = await answering(answerOn('anthropic'), 'anthropic');
  const isSent = await replyFrom(endpoint, { sampling, seed: 1 }).then(
    ({ warnings }) => warnings === undefined,
    () => false,
  );
  expect(unsupportedOptions(endpoint.provider, { sampling, seed: 1 }).length === 0).toBe(isSent);
  expect(unsupportedOptions({ wire: 'chat' }, { sampling, seed: 1 })).toEqual([]);
});
