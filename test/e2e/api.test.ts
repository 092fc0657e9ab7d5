import { afterAll, beforeAll, expect, test } from 'vitest';
import { packFolder } from '../../activities/tasks/pack-folder.ts';
import { limits } from '../../core/limits.ts';
import { fixture } from '../support/home.ts';
import { bash, finish, held, turns } from '../support/scripts.ts';
import { TestService } from '../support/service.ts';

let service: TestService;
let model: Awaited<ReturnType<TestService['model']>>;
beforeAll(async () => {
  service = await TestService.start();
  model = await service.model(turns());
  await service.upload(fixture('ledger'));
});
afterAll(() => service.dispose());

function request(method: string, path: string, body?: unknown, headers = {}) {
  const sent = typeof body === 'object' && !Buffer.isBuffer(body) ? JSON.stringify(body) : body;
  return fetch(`${service.file.url}${path}`, {
    method,
    body: sent,
    headers: { authorization: `Bearer ${service.token}`, ...headers },
  });
}

async function problem(response: Response) {
  expect(response.headers.get('content-type')).toMatch(/^application\/problem\+json/);
  const { status, detail } = await response.json();
  expect(status).toBe(response.status);
  return `${status} ${detail}`;
}

test('it prints its addresses, and both answer', async () => {
  expect(service.file.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  for (const url of [`${service.file.url}/docs`, service.file.temporalUiUrl]) {
    expect(service.log).toContain(url);
    expect((await fetch(url)).headers.get('content-type')).toMatch(/html/);
  }
});

test('every route of the OpenAPI document needs the token, except the health check', async () => {
  const document = await (await fetch(`${service.file.url}/openapi.json`)).json();
  const routes = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => [method.toUpperCase(), path]),
  );

  const open = [];
  for (const [method, path] of routes) {
    const response = await request(method, path, undefined, { authorization: 'Bearer wrong' });
    if (response.status !== 401) open.push(path);
  }

  expect(open).toEqual(['/healthz']);
  expect(routes.length).toBeGreaterThan(20);
  const references = [...JSON.stringify(document).matchAll(/"#\/components\/schemas\/(\w+)"/g)].map(([, name]) => name);
  expect(Object.keys(document.components.schemas)).toEqual(
    expect.arrayContaining(['Run', 'RunEvent', 'Problem', ...references]),
  );
});

test.each([
  [{ task: 'nope', agent: 'nothing' }, /^404 no stored task .*"nope"/],
  [{ task: 'led\0ger', agent: 'nothing' }, /^400 .*NUL/],
  [{}, /^400 run spec: model: the reference agent needs one/],
  [{ model: 'opnai/gpt' }, /^400 .*did you mean "openai"/],
  [{ model: 'openai' }, /^400 .*has no API key; set OPENAI_API_KEY/],
  [{ model: true, budget: { turn: 3 } }, /^400 .*unknown key "turn"; did you mean "turns"/],
  [{ model: true, budget: { turns: 0 } }, /^400 .*"budget.turns" must be more than 0/],
  [{ model: true, budget: { usd: 5 } }, /^400 run spec: budget.usd: .* has no known price/],
  [{ model: true, files: { '../escape': '' } }, /^400 .*inside the folder/],
  [{ model: true, files: { a: '', 'a/b': '' } }, /^400 .*lies below "a"/],
  [{ model: true, plan: { granularity: 'fine' } }, /^400 run spec: plan: the monolithic harness makes none/],
  [{ model: true, harness: 'parallel', plan: { source: 'reference' } }, /^400 .*has no plan.json/],
  [{ model: true, judge: { evry: 5 } }, /^400 .*unknown key "evry"; did you mean "every"/],
  [{ model: true, judge: { model: 'openai' } }, /^400 .*has no API key/],
  [{ model: true, compaction: ['mask'] }, /^400 .*"tool_result_mask"/],
  [{ agent: 'solution', rescue: true }, /^400 run spec: rescue: the solution agent uses no model/],
  [{ model: true, systemPrompt: { append: 'a', replace: 'b' } }, /^400 .*either append or replace/],
  [{ model: true, agent: 'solution' }, /^400 run spec: model: the solution agent uses no model/],
  [{ agent: 'cheat:../solution' }, /^400 .*it has cheat:exit-early, cheat:special-case/],
  [{ model: true, files: { big: 'x'.repeat(limits.requestBytes) } }, /^413 .*4 MiB/],
])('a bad spec is refused before anything is stored or spent: %#', async (fields, expected) => {
  const spec = { task: 'ledger', ...fields, ...(fields.model === true && { model: model.name }) };
  expect(await problem(await request('POST', '/v1/runs', spec))).toMatch(expected);
  expect((await service.client.runs()).items).toEqual([]);
  expect(model.requests).toEqual([]);
});

test.each([
  ['POST', '/v1/runs', '{"task": ', /^400 .*not JSON/],
  ['POST', '/v1/tasks', 'plain text', /^400 .*not a whole tar.gz/],
  ['POST', '/v1/tasks', undefined, /^400 .*no body/],
  ['GET', '/v1/runs?limit=0', undefined, /^400 .*"limit"/],
  ['GET', '/v1/runs/nope', undefined, /^404 there is no run/],
  ['GET', '/v1/runs/%00', undefined, /^400 .*NUL/],
  ['GET', '/v1/runs/%zz', undefined, /^400 /],
  ['POST', '/v1/runs/nope/pause', undefined, /^404 there is no run/],
  ['GET', '/v1/nothing', undefined, /^404 there is no route/],
  ['POST', '/v1/providers', { key: 'openai', baseUrl: 'http://127.0.0.1/v1' }, /^409 .*exists already/],
  ['PATCH', '/v1/providers/openai', { apiKeyEnv: 'PROCTOR_SECRET' }, /^400 .*own secrets/],
])('%s %s is answered with a problem document', async (method, path, body, expected) => {
  expect(await problem(await request(method, path, body))).toMatch(expected);
});

test('a task is stored under its content, and its name means the last upload', async () => {
  const files = { 'task.toml': '[proctor]', 'tests/test.sh': 'true' };
  const upload = async (instruction: string) => {
    const archive = await packFolder(service.folder('tâche à faire', { ...files, 'instruction.md': instruction }));
    return (await (await request('POST', '/v1/tasks', archive)).json()).digest;
  };

  const [first, second, again] = [await upload('One.'), await upload('Two.'), await upload('One.')];

  expect(again).toBe(first);
  expect((await service.client.task('tâche à faire')).digest).toBe(first);
  expect((await service.client.task(second)).instruction).toBe('Two.');
  expect((await service.client.tasks()).items.map(({ name }) => name)).toEqual(['ledger', 'tâche à faire']);
});

test('an Idempotency-Key makes one run however often it is sent, and fits no other spec', async () => {
  const submit = (agent: string) =>
    request('POST', '/v1/runs', { task: 'ledger', agent }, { 'idempotency-key': 'once' });

  const responses = await Promise.all([submit('nothing'), submit('nothing'), submit('nothing')]);

  const ids = await Promise.all(responses.map(async (response) => (await response.json()).id));
  expect(responses.map(({ status }) => status)).toEqual([202, 202, 202]);
  expect((await service.client.runs()).items.map(({ id }) => id)).toEqual([...new Set(ids)]);
  expect(await problem(await submit('solution'))).toMatch(/^409 /);
  await service.ended(ids[0]);
});

test('events stream live, resume from an id, and equal the paged log', async () => {
  const last = held(finish());
  const live = await service.model(turns(bash('printf "\\n\\ndata: forged\\n\\n"'), last));
  const id = await service.submit({ model: live.name });

  const streamed = [];
  for await (const event of service.client.stream(id)) {
    streamed.push(event);
    if (event.type === 'results') last.release();
  }

  expect(streamed).toEqual(await service.events(id));
  expect(streamed.map(({ seq }) => seq)).toEqual(streamed.map((_, index) => index + 1));
  expect(await service.client.events(id, { after: 2, limit: 2 })).toEqual({ items: streamed.slice(2, 4), next: '4' });
  const resume = async (from: number) => {
    const response = await request('GET', `/v1/runs/${id}/events`, undefined, {
      accept: 'text/event-stream',
      'last-event-id': from,
    });
    return (await response.text()).match(/^id: .*/gm);
  };
  expect(await resume(streamed.length - 1)).toEqual([`id: ${streamed.length}`]);
  expect(await resume(streamed.length)).toBeNull();
});

test('runs are listed newest first, in pages and by filter', async () => {
  const { items } = await service.client.runs();
  const first = await service.client.runs({ limit: 1 });

  expect(items).toHaveLength(2);
  expect(first.items).toEqual([items[0]]);
  expect(await service.client.runs({ limit: 1, after: first.next })).toEqual({ items: [items[1]], next: null });
  expect((await service.client.runs({ task: 'ledger', state: 'finished' })).items).toEqual([items[1]]);
  expect((await service.client.runs({ task: "' or ''='" })).items).toEqual([]);
});
