import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAI } from '@ai-sdk/openai';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { LanguageModelV3, LanguageModelV3CallOptions } from '@ai-sdk/provider';
import { describe, expect, onTestFinished, test } from 'vitest';
import { type ScriptedReply, type ScriptedRequest, serveScriptedModel } from '../../infra/scripted-model.ts';

const clients: Record<ScriptedRequest['wire'], (baseURL: string) => LanguageModelV3> = {
  chat: (baseURL) => createOpenAICompatible({ baseURL, name: 'scripted', includeUsage: true })('m'),
  responses: (baseURL) => createOpenAI({ baseURL, apiKey: 'dummy' }).responses('m'),
  anthropic: (baseURL) => createAnthropic({ baseURL, apiKey: 'dummy' })('m'),
};

const call = { toolCallId: 'first', toolName: 'bash' };
const options: LanguageModelV3CallOptions = {
  maxOutputTokens: 100,
  tools: [{ type: 'function', name: 'bash', inputSchema: { type: 'object' } }],
  prompt: [
    { role: 'system', content: 'Be brief.' },
    { role: 'user', content: [{ type: 'text', text: 'Fix it.' }] },
    {
      role: 'assistant',
      content: [
        { type: 'text', text: 'Looking.' },
        { type: 'tool-call', ...call, input: { command: 'ls' } },
      ],
    },
    { role: 'tool', content: [{ type: 'tool-result', ...call, output: { type: 'text', value: 'a.txt' } }] },
    { role: 'user', content: [{ type: 'text', text: 'Hurry.' }] },
  ],
};

const reply: ScriptedReply = {
  reasoning: 'One file to read.',
  text: 'Reading 📄 now.',
  calls: [{ name: 'bash', input: { command: 'cat a.txt' } }],
  usage: { input: 100, output: 50, cached: 30, cacheWrite: 20 },
};
const toolCall = { type: 'tool-call', toolName: 'bash', input: '{"command":"cat a.txt"}' };

async function serve(answer: ScriptedReply) {
  const requests: ScriptedRequest[] = [];
  const { baseUrl, close } = await serveScriptedModel((request) => {
    requests.push(request);
    return answer;
  });
  onTestFinished(close);
  const post = (path: string, body: object) => fetch(baseUrl + path, { method: 'POST', body: JSON.stringify(body) });
  return { baseUrl, requests, post };
}

describe.each(Object.entries(clients))('the %s wire', (wire, client) => {
  // The compatible provider does not read cache writes.
  const inputTokens = { total: 100, cacheRead: 30, ...(wire !== 'chat' && { cacheWrite: 20 }) };
  const ending = { finishReason: { unified: 'tool-calls' }, usage: { inputTokens, outputTokens: { total: 50 } } };

  test('shows the script a Chat conversation, and sends its reply whole', async () => {
    const { baseUrl, requests } = await serve(reply);
    const result = await client(baseUrl).doGenerate(options);

    expect(result).toMatchObject(ending);
    expect(result.content.toSorted((a, b) => a.type.localeCompare(b.type))).toMatchObject([
      { type: 'reasoning', text: reply.reasoning },
      { type: 'text', text: reply.text },
      toolCall,
    ]);
    expect(requests).toMatchObject([{ wire, turn: 2, body: { model: 'm', tools: [{ function: { name: 'bash' } }] } }]);
    expect(requests[0]?.body.messages).toMatchObject([
      { role: 'system', content: 'Be brief.' },
      { role: 'user', content: 'Fix it.' },
      {
        role: 'assistant',
        content: 'Looking.',
        tool_calls: [{ id: 'first', function: { arguments: '{"command":"ls"}' } }],
      },
      { role: 'tool', tool_call_id: 'first', content: 'a.txt' },
      { role: 'user', content: 'Hurry.' },
    ]);
  });

  test('streams a reply in several deltas, with a new call id each time', async () => {
    const model = client((await serve(reply)).baseUrl);
    const read = async () => {
      const parts = [];
      for await (const part of (await model.doStream(options)).stream) parts.push(part);
      return parts;
    };
    const [parts, again] = [await read(), await read()];

    const sent = { 'reasoning-delta': reply.reasoning, 'text-delta': reply.text, 'tool-input-delta': toolCall.input };
    for (const [type, text] of Object.entries(sent)) {
      const deltas = parts.flatMap((part) => (part.type === type && 'delta' in part ? part.delta : []));
      expect(deltas.length).toBeGreaterThan(1);
      expect(deltas.join('')).toBe(text);
    }
    expect(parts.filter(({ type }) => type === 'error')).toEqual([]);
    expect(parts.at(-1)).toMatchObject(ending);
    const calls = [...parts, ...again].filter((part) => part.type === 'tool-call');
    expect(calls).toMatchObject([toolCall, toolCall]);
    expect(calls[0]?.toolCallId).not.toBe(calls[1]?.toolCallId);
  });
});

test('a stream waits after its first event, and breaks there when midway rejects', async () => {
  const cut = new AbortController();
  const midway = () => new Promise<void>((_, reject) => cut.signal.addEventListener('abort', reject));
  const { post } = await serve({ ...reply, midway });
  const reader = (await post('/messages?beta=true', { messages: [], stream: true })).body?.getReader();

  expect(new TextDecoder().decode((await reader?.read())?.value)).toMatch(
    /^event: message_start\ndata: .*"output_tokens":1}.*\n\n$/,
  );
  cut.abort();
  await expect(reader?.read()).rejects.toThrow('terminated');
});

test('a Chat stream reports no usage unless asked', async () => {
  const { post } = await serve(reply);
  const text = await (await post('/chat/completions', { messages: [], stream: true })).text();
  expect(text).toMatch(/data: \[DONE]\n\n$/);
  expect(text).not.toContain('usage');
});

test('a Responses tool is found among additional tools, and called in its namespace and kind', async () => {
  const { post, requests } = await serve({ calls: [{ name: 'exec', input: 'run()' }] });
  const tools = [{ type: 'namespace', name: 'functions', tools: [{ type: 'custom', name: 'exec' }] }];
  const response = await post('/responses', { input: [{ type: 'additional_tools', tools }] });

  expect(requests[0]?.body.tools).toMatchObject([{ function: { name: 'exec' } }]);
  expect(await response.json()).toMatchObject({
    output: [{ type: 'custom_tool_call', namespace: 'functions', name: 'exec', input: 'run()' }],
  });
});
