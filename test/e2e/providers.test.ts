import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { serveScriptedModel } from '../../infra/scripted-model.ts';
import { sessionHistories } from '../support/histories.ts';
import { atFirst, bash, finish, held, linesCheck, turns } from '../support/scripts.ts';
import { serviceForFile, until } from '../support/service.ts';

const service = serviceForFile({ SCRIPTED_API_KEY: 'key-from-the-environment' });

const refusal = (status: number, error: object, headers = {}) => ({ status, body: { error }, headers });

test('throttling and faults are tried again by the workflow alone, and spend no budget', async () => {
  const slowDown = refusal(429, { message: 'too many tokens a minute' }, { 'retry-after': '2' });
  const model = await service.model(atFirst([slowDown, refusal(500, { message: 'oops' })], finish()));

  const run = await service.run({ model: model.name, budget: { seconds: 1.5 } });

  expect(run).toMatchObject({ stopReason: 'done', waiting: null, usage: { turns: 1 } });
  expect(model.requests).toHaveLength(3);
  expect(await service.events(run.id, 'waiting')).toMatchObject([
    { cause: 'throttled', seconds: 2 },
    { cause: 'fault', seconds: 1 },
  ]);
});

test('a provider that keeps failing ends the run as errored, with its work graded but no whole score', async () => {
  const model = await service.model(
    turns(bash('echo 1 > lines.txt'), refusal(500, { message: 'broken' }, { 'retry-after': '0' })),
  );

  const run = await service.run({ task: await service.task({ checks: [linesCheck(1)] }), model: model.name });

  expect(model.requests).toHaveLength(1 + 8);
  expect(run).toMatchObject({
    state: 'errored',
    stopReason: null,
    error: { source: 'provider', message: expect.stringContaining('broken') },
  });
  expect(run.score).toMatchObject({ earned: 1, percent: null, partialPercent: 100, passed: null });
});

test('a context overflow is asked once, and the work is graded', async () => {
  const overflow = refusal(400, { code: 'context_length_exceeded', message: 'too long' });
  const model = await service.model(turns(bash('echo 1 > lines.txt'), overflow));
  const run = await service.run({ task: await service.task({ checks: [linesCheck(1)] }), model: model.name });
  expect(run).toMatchObject({ state: 'finished', stopReason: 'context', score: { percent: 100 } });
  expect(model.requests).toHaveLength(2);
});

test('an unreachable provider parks the run without a place, and the run resumes by itself', async () => {
  const second = held(finish());
  const model = await service.model(turns(bash('echo 1 > lines.txt'), second));
  const id = await service.submit({ task: await service.task({ checks: [linesCheck(1)] }), model: model.name });
  await until(second.wasAsked);

  await model.server.close();
  await service.event(id, 'waiting', 2);
  expect(await service.client.run(id)).toMatchObject({ state: 'running', waiting: { cause: 'unreachable' } });
  expect(await service.events(id, 'released')).toHaveLength(1);
  await expect(service.client.updateProvider(model.key, { baseUrl: 'http://127.0.0.1/v1' })).rejects.toThrow(id);
  onTestFinished((await serveScriptedModel(() => finish(), { port: model.server.port })).close);

  expect(await service.ended(id)).toMatchObject({ state: 'finished', usage: { turns: 2 }, score: { percent: 100 } });
});

test('a spent quota pauses a run that has paid turns, and a bad key ends one that has none', async () => {
  const quota = refusal(429, { code: 'insufficient_quota', message: 'no credit' });
  const paid = await service.model(turns(bash('true'), atFirst([quota], finish())));
  const unpaid = await service.model(() => refusal(401, { message: 'bad key' }));
  const id = await service.submit({ model: paid.name });

  expect(await service.run({ model: unpaid.name })).toMatchObject({ state: 'errored', error: { source: 'provider' } });
  await service.event(id, 'released');
  expect(await service.client.run(id)).toMatchObject({
    state: 'paused',
    pauseReason: expect.stringContaining('no credit'),
  });
  expect([paid.requests.length, unpaid.requests.length]).toEqual([2, 1]);

  await service.client.control(id, 'resume');
  expect((await service.ended(id)).stopReason).toBe('done');
});

test("a provider's limit holds across runs, and the wait for a slot is not working time", async () => {
  let [inFlight, most] = [0, 0];
  const script = turns(bash('true'));
  const slowly = async (request) => {
    most = Math.max(most, ++inFlight);
    await sleep(400);
    inFlight -= 1;
    return script(request);
  };
  const model = await service.model(slowly, { maxConcurrent: 1 });

  const runs = await Promise.all([1, 2, 3, 4].map(() => service.run({ model: model.name, budget: { seconds: 2 } })));

  expect(most).toBe(1);
  expect(runs.map(({ stopReason }) => stopReason)).toEqual(['done', 'done', 'done', 'done']);
});

test('a run that is paused while it waits for a slot asks nothing', async () => {
  const reply = held(finish());
  const model = await service.model(reply, { maxConcurrent: 1 });
  const first = await service.submit({ model: model.name });
  await until(reply.wasAsked);
  const second = await service.submit({ model: model.name });
  await service.event(second, 'session_started');

  await service.client.control(second, 'pause');
  await service.event(second, 'released');
  reply.release();
  await service.ended(first);

  expect(model.requests).toHaveLength(1);
  await service.cancel(second);
});

test('a key reaches the provider, and no answer, log, history or file', async () => {
  const apiKey = 'sk-stored-0123456789abcdef';
  const echo = ({ headers }) => refusal(400, { message: `refused ${headers.authorization}` });
  const stored = await service.model(turns(bash('env'), echo), { apiKey });
  const fromVariable = await service.model(turns(), { apiKeyEnv: 'SCRIPTED_API_KEY' });

  const run = await service.run({ model: stored.name });
  await service.run({ model: fromVariable.name });

  expect(stored.requests[0].headers.authorization).toBe(`Bearer ${apiKey}`);
  expect(fromVariable.requests[0].headers.authorization).toBe('Bearer key-from-the-environment');
  expect(run.error.message).toContain('refused');
  const failure = (await sessionHistories(service.temporal(), run.id))[0].events.at(-1);
  const shown = JSON.stringify([
    run,
    await service.events(run.id),
    await service.client.providers(),
    failure,
    service.log,
  ]);
  expect(shown).not.toMatch(/sk-stored|key-from-the-environment/);
  const filesWith = (text: string) =>
    execFileSync('sh', ['-c', 'grep -rlF -D skip -- "$0" "$1" || true', text, service.path]).toString();
  expect(filesWith(stored.server.baseUrl)).not.toBe('');
  expect(filesWith(apiKey) + filesWith('key-from-the-environment')).toBe('');
});
