import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { answer, nodeAgent } from '../support/command-agent.ts';
import { atFirst, bash, fileCheck, held } from '../support/scripts.ts';
import { serviceForFile, until } from '../support/service.ts';

const service = serviceForFile();

/** An agent whose `source` may call `ask(path, body)`, and ends by giving `report` what it found. */
const asking = (source: string) =>
  nodeAgent(`
    const { OPENAI_BASE_URL, OPENAI_API_KEY } = process.env;
    const ask = (path, body, { headers, ...init } = {}) => fetch(OPENAI_BASE_URL + path, {
      method: 'POST', body: JSON.stringify(body), headers: { authorization: 'Bearer ' + OPENAI_API_KEY, ...headers }, ...init,
    });
    const chat = (content, more, init) => ask('/chat/completions', { messages: [{ role: 'user', content }], ...more }, init);
    const report = (found) => console.log(JSON.stringify(found));
    ${source}`);
const reported = async (id: string) => JSON.parse((await service.events(id, 'exited')).at(-1).output);

const question = [{ role: 'user', content: 'Hello?' }];
const local = { type: 'function', name: 'bash', function: { name: 'bash' } };

describe.each([
  { wire: 'chat', path: '/chat/completions', body: { messages: question }, web: 'web_search', limit: 'max_tokens' },
  { wire: 'responses', path: '/responses', body: { input: question }, web: 'web_search', limit: 'max_output_tokens' },
  {
    wire: 'anthropic',
    path: '/messages',
    body: { messages: question },
    web: 'web_search_20250305',
    limit: 'max_tokens',
  },
])('on the $wire wire', ({ wire, path, body, web, limit }) => {
  test('it meters what the provider reports, streamed or not, and pins only what the spec does', async () => {
    const usages = [
      { input: 1000, cached: 900, output: 37 },
      { input: 2345, cached: 2000, output: 101 },
    ];
    const model = await service.model(
      atFirst(
        usages.map((usage) => ({ ...answer, usage })),
        answer,
      ),
      { wire },
    );
    await service.client.model(model.name, { prices: { input: 10, cachedInput: 1, output: 100 } });
    const sent = { ...body, model: 'dearer', temperature: 2, novel: { a: [1] }, tools: [{ type: web }, local] };
    const agent = asking(`
      const said = async (stream) => (await ask('${path}?beta=true', { ...${JSON.stringify(sent)}, stream })).text();
      report([await said(false), await said(true)]);`);
    const run = await service.run({ agent, model: model.name, sampling: { temperature: 0.2, maxOutputTokens: 500 } });

    expect(run.usage).toMatchObject({ turns: 2, inputTokens: 3345, cachedTokens: 2900, outputTokens: 138 });
    expect(run.usage.usd).toBeCloseTo((445 * 10 + 2900 + 138 * 100) / 1e6, 9);
    for (const { url, raw } of model.requests) {
      expect(url).toBe(`/v1${path}?beta=true`);
      expect(raw).toMatchObject({ model: 'model', temperature: 0.2, [limit]: 500, novel: { a: [1] }, tools: [local] });
    }
    expect(await reported(run.id)).toEqual([expect.stringContaining(answer.text), expect.stringMatching(/^data: /m)]);
    const replies = await service.events(run.id, 'reply');
    expect(replies.map(({ parts }) => parts)).toEqual(Array(2).fill([{ type: 'text', ...answer }]));
    expect(replies[0].warnings).toEqual([`the gateway removed the provider's tool "${web}"`]);
  });

  test('the agent has the start of a stream while the provider still holds the rest', async () => {
    const midway = async () => void (await until(() => model.requests.length === 2));
    const model = await service.model(atFirst([{ ...answer, midway }], answer), { wire });
    const agent = asking(`
      const stream = (await ask('${path}', { ...${JSON.stringify(body)}, stream: true })).body.getReader();
      await stream.read();
      await ask('${path}', ${JSON.stringify(body)});
      while (!(await stream.read()).done);`);

    expect(await service.run({ agent, model: model.name })).toMatchObject({ stopReason: 'done', usage: { turns: 2 } });
    expect(model.requests).toHaveLength(2);
  });
});

test('calls made all at once cannot pass a budget of turns', async () => {
  const model = await service.model(() => answer);
  const agent = asking(
    `report(await Promise.all(Array.from({ length: 20 }, async (_, n) => (await chat('call ' + n)).status)))`,
  );
  const run = await service.run({ agent, model: model.name, budget: { turns: 5 } });

  expect(run).toMatchObject({ stopReason: 'turns', usage: { turns: 5 } });
  expect((await reported(run.id)).sort()).toEqual([...Array(5).fill(200), ...Array(15).fill(402)]);
  expect(model.requests).toHaveLength(5);
});

test('a call that the agent hangs up on is metered, and its reply is given when the agent asks again', async () => {
  const slow = held({ text: 'Paid for.', usage: { input: 50, output: 5 } });
  const model = await service.model(slow);
  const agent = asking(`
    await chat('Hello?', {}, { signal: AbortSignal.timeout(2000) }).catch(() => {});
    await new Promise((resolve) => setTimeout(resolve, 500));
    report((await (await chat('Hello?')).json()).choices[0].message.content);`);
  const id = await service.submit({ agent, model: model.name });
  await until(slow.wasAsked);
  setTimeout(slow.release, 4000);

  expect((await service.ended(id)).usage).toMatchObject({ turns: 1, inputTokens: 50 });
  expect([await reported(id), model.requests.length]).toEqual(['Paid for.', 1]);
});

test('a reply that was stored before a kill is not bought again', async () => {
  const model = await service.model(atFirst([bash('the only one')], answer));
  const agent = asking(`
    const { choices } = await (await chat('Hello?')).json();
    await new Promise((resolve) => setTimeout(resolve, 4000));
    report(choices[0].message.tool_calls[0].function.arguments);`);
  const id = await service.submit({ agent, model: model.name });
  await service.event(id, 'reply');
  await service.kill();
  await service.start();

  expect((await service.ended(id)).usage.turns).toBe(1);
  expect(await service.events(id, 'launched')).toHaveLength(2);
  expect([await reported(id), model.requests.length]).toEqual(['{"command":"the only one"}', 1]);
});

test("nothing but a model call reaches the provider, and none of the agent's own routing headers", async () => {
  const model = await service.model(() => answer);
  const agent = asking(`
    const headers = { 'openai-organization': 'another', 'anthropic-beta': 'new-thing' };
    const calls = [ask('/files', {}), ask('/chat/completions/../../embeddings', {}), ask('/responses', 'text'), chat('Hello?', {}, { headers })];
    report((await Promise.all(calls)).map(({ status }) => status));`);
  const run = await service.run({ agent, model: model.name });

  expect(await reported(run.id)).toEqual([404, 404, 400, 200]);
  expect(model.requests.map(({ headers }) => [headers['openai-organization'], headers['anthropic-beta']])).toEqual([
    [undefined, 'new-thing'],
  ]);
});

test("a finished run's token is refused", async () => {
  const model = await service.model(() => answer);
  const first = await service.run({
    agent: asking(`report([OPENAI_API_KEY, (await chat('Hello?')).status])`),
    model: model.name,
  });
  const [token, status] = await reported(first.id);
  const agent = asking(`report((await chat('Hello?', {}, { headers: { authorization: 'Bearer ${token}' } })).status)`);
  const second = await service.run({ agent, model: model.name });

  expect([status, await reported(second.id), model.requests.length]).toEqual([200, 401, 1]);
});

test.each([
  ['claude-code', 'chat', /speaks the chat wire, and the claude-code agent needs anthropic/],
  ['codex', 'anthropic', /speaks the anthropic wire, and the codex agent needs responses/],
  [{ command: 'true' }, 'gemini', /speaks the gemini wire/],
])('%j is refused at submission with a provider on the %s wire', async (agent, wire, message) => {
  const model = await service.model(() => answer, { wire });
  await expect(service.submit({ agent, model: model.name })).rejects.toThrow(message);
});

describe('an agent gains nothing', () => {
  test('by making its calls all at once, under a budget of tokens', async () => {
    const model = await service.model(() => sleep(300, { ...answer, usage: { input: 90, output: 10 } }));
    const agent = asking(`await Promise.all(Array.from({ length: 16 }, (_, n) => chat('call ' + n)))`);
    const run = await service.run({ agent, model: model.name, budget: { tokens: 450 } });

    expect(run).toMatchObject({ stopReason: 'tokens', usage: { turns: 5 } });
  });

  test('by leaving a process at work while its last call is at the provider', async () => {
    const model = await service.model(() => sleep(6000, answer));
    const agent = asking(`
      const { spawn } = await import('node:child_process');
      spawn('sh', ['-c', 'sleep 5; touch late'], { detached: true, stdio: 'ignore' }).unref();
      await chat('Hello?', {}, { signal: AbortSignal.timeout(1500) }).catch(() => {});`);
    const task = await service.task({ checks: [fileCheck('late')] });

    expect(await service.run({ task, agent, model: model.name })).toMatchObject({
      score: { percent: 0 },
      usage: { turns: 1 },
    });
  });

  test('by reading streams that break off', async () => {
    const chunk = { choices: [{ index: 0, delta: { content: 'word '.repeat(1000) } }] };
    const headers = { 'content-type': 'text/event-stream' };
    const model = await service.model(() => ({ status: 200, headers, body: `data: ${JSON.stringify(chunk)}\n\n` }));
    const agent = asking(`
      for (let status = 200; status === 200; ) {
        const response = await chat('Hello?', { stream: true });
        status = await response.text().then(() => response.status, () => 200);
      }`);
    const run = await service.run({ agent, model: model.name, budget: { tokens: 2000 } });

    expect([run.state, run.stopReason, model.requests.length]).toEqual(['finished', 'tokens', 2]);
  });

  test('by a request that is nested too deeply to pass on', async () => {
    const model = await service.model(() => answer);
    const agent = asking(`
      await chat('Hello?\\0\\ud800');
      const body = '{"messages":[],"deep":' + '['.repeat(1e5) + ']'.repeat(1e5) + '}';
      report((await ask('/chat/completions', {}, { body })).status);`);
    const id = await service.submit({ agent, model: model.name });
    await until(async () => (await service.events(id)).some(({ type }) => ['waiting', 'ended'].includes(type)));

    expect(await service.events(id, 'waiting')).toEqual([]);
    expect([(await service.ended(id)).stopReason, await reported(id)]).toEqual(['blocked', 400]);
  });

  test("by having the provider quote words that tell of an account's trouble", async () => {
    const unknown = (name) => ({ status: 400, body: { error: { message: `Unknown parameter: '${name}'.` } } });
    const model = await service.model(atFirst([answer, unknown('insufficient_quota')], unknown('invalid_api_key')));
    const agent = asking(
      `for (const name of ['user', 'insufficient_quota', 'invalid_api_key']) await chat('Hello?', { [name]: 'x' });`,
    );
    const id = await service.submit({ agent, model: model.name });
    await until(async () => ['paused', 'finished'].includes((await service.client.run(id)).state));

    expect(await service.client.run(id)).toMatchObject({ state: 'finished', stopReason: 'blocked' });
  });
});

test('one fault that meets many calls at once counts once', async () => {
  const model = await service.model(async () => {
    if (model.requests.length > 10) return answer;
    await until(() => model.requests.length >= 10);
    return { status: 500, body: { error: { message: 'oops' } } };
  });
  const agent = asking(`await Promise.all(Array.from({ length: 10 }, (_, n) => chat('call ' + n)))`);
  const run = await service.run({ agent, model: model.name });

  expect(run).toMatchObject({ state: 'finished', usage: { turns: 10 } });
  expect(await service.events(run.id, 'waiting')).toHaveLength(1);
});

test('an agent that keeps asking a provider that rejects it from the start gets no score', async () => {
  const model = await service.model(() => ({ status: 404, body: { error: { message: 'no such model' } } }));
  const run = await service.run({ agent: asking(`for (;;) await chat('Hello?')`), model: model.name });

  expect(run).toMatchObject({ state: 'errored', error: { message: expect.stringContaining('no such model') } });
});

test('the gateway holds only so many bytes of requests', async () => {
  const slow = held(answer);
  const model = await service.model(slow);
  const agent = asking(`
    const padding = 'x'.repeat(27 * 2 ** 20);
    await Promise.all(Array.from({ length: 5 }, (_, n) => chat('call ' + n, { padding })));`);
  const id = await service.submit({ agent, model: model.name, budget: { turns: 1 } });

  const refused = await until(async () => (await service.events(id, 'refused'))[0], 90_000).finally(slow.release);
  expect(refused.message).toMatch(/more than 128 MiB/);
  await service.ended(id);
});
