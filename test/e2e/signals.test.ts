import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { sessionHistories } from '../support/histories.ts';
import { bash, finish, held, linesCheck, turns, userMessages } from '../support/scripts.ts';
import { serviceForFile, until } from '../support/service.ts';

const service = serviceForFile({ PROCTOR_CONCURRENCY: '1' });

describe('an intervention', () => {
  test("from Temporal's own command line steers the agent, once, and stays in the transcript", async () => {
    const first = held(bash('true'));
    const obey = (request) =>
      bash(userMessages(request).includes('Write 1 to lines.txt.') ? 'echo 1 >> lines.txt' : 'true');
    const model = await service.model(turns(first, obey, bash('true')));
    const id = await service.submit({ task: await service.task({ checks: [linesCheck(1)] }), model: model.name });
    await until(first.wasAsked);

    const signal = (input: string) =>
      service.temporalCli('workflow', 'signal', '--workflow-id', id, '--name', 'intervene', '--input', input);
    await signal('{"mesage": "misspelt"}');
    await signal('{"message": "Write 1 to lines.txt."}');
    await service.event(id, 'intervention');
    first.release();

    expect(await service.ended(id)).toMatchObject({ assisted: ['operator'], score: { percent: 100 } });
    const steered = ['Do the work.', 'Write 1 to lines.txt.'];
    expect(model.requests.map(userMessages)).toEqual([['Do the work.'], steered, steered, steered]);
    expect(model.requests[3].body.messages.slice(0, 5)).toEqual(model.requests[1].body.messages);
    expect(await service.events(id, 'signal_rejected')).toMatchObject([
      { reason: expect.stringContaining('did you mean "message"') },
    ]);
  });

  test('that comes as the agent finishes earns it another turn, and one that is sent twice counts once', async () => {
    const last = held(finish());
    const model = await service.model(turns(last));
    const id = await service.submit({ model: model.name });
    await until(last.wasAsked);

    for (const _ of [1, 2]) await service.client.control(id, 'intervene', { id: 'same', message: 'Not yet.' });
    last.release();

    await service.ended(id);
    expect(model.requests.map(userMessages)).toEqual([['Do the work.'], ['Do the work.', 'Not yet.']]);
    await expect(service.client.control(id, 'intervene', { message: 'Late.' })).rejects.toThrow('already ended');
  });

  test('is refused when no model could read it', async () => {
    const id = await service.submit({
      task: await service.task({}, { 'solution/solve.sh': 'sleep 99' }),
      agent: 'solution',
    });
    await expect(service.client.control(id, 'intervene', { message: 'Hello.' })).rejects.toThrow('has no model');
    await service.cancel(id);
  });
});

describe('a pause', () => {
  test('frees the place, stops the clock, keeps the sandbox and survives a restart', async () => {
    const second = held(bash('cat /tmp/outside >> lines.txt'));
    const model = await service.model(turns(bash('echo 1 > /tmp/outside'), second));
    const task = await service.task({ checks: [linesCheck(1)] });
    const id = await service.submit({ task, model: model.name, budget: { seconds: 4 } });
    await until(second.wasAsked);
    const other = await service.submit({ agent: 'nothing' });
    await service.event(other, 'queued');

    expect((await service.client.control(id, 'pause')).state).toBe('paused');
    second.release();
    expect((await service.ended(other)).state).toBe('finished');
    await service.client.control(id, 'intervene', { message: 'Said while paused.' });
    await service.kill();
    await sleep(2000);
    await service.start();

    expect(await service.client.run(id)).toMatchObject({ state: 'paused', usage: { turns: 2 } });
    expect(await service.events(id, 'results')).toHaveLength(1);
    await service.client.control(id, 'resume');
    expect(await service.ended(id)).toMatchObject({ stopReason: 'done', score: { percent: 100 } });
    expect(model.requests.map((request) => userMessages(request).length)).toEqual([1, 1, 2]);
  });

  test("between a turn's calls starts nothing new, and runs nothing twice", async () => {
    const calls = [...bash('sleep 1.5; echo 1 >> lines.txt').calls, ...bash('echo 2 >> lines.txt').calls];
    const model = await service.model(turns({ calls }));
    const id = await service.submit({ task: await service.task({ checks: [linesCheck(2)] }), model: model.name });
    await service.event(id, 'tool_running');

    await service.temporalCli('workflow', 'signal', '--workflow-id', id, '--name', 'pause');
    await service.event(id, 'released');
    expect(await service.events(id, 'results')).toEqual([]);
    await service.temporalCli('workflow', 'signal', '--workflow-id', id, '--name', 'resume');

    const run = await service.ended(id);
    expect(run.score.percent).toBe(100);
    expect(run.usage.workingSeconds).toBeGreaterThan(1.5);
  });
});

test('signals that come while the session continues as new are neither lost nor doubled', async () => {
  let steering = true;
  const model = await service.model(() => (steering ? bash('sleep 0.1') : finish()));
  const id = await service.submit({ model: model.name, judge: false });

  const sent = [];
  const temporal = service.temporal();
  const hasContinued = async () => sent.length > 0 && (await sessionHistories(temporal, id)).length > 1;
  while (!(await hasContinued())) {
    await service.client.control(id, 'pause');
    sent.push(`Message ${sent.length}.`);
    await service.client.control(id, 'intervene', { message: sent.at(-1) });
    const asked = model.requests.length;
    await service.client.control(id, 'resume');
    await until(() => model.requests.length > asked);
  }
  steering = false;

  expect((await service.ended(id)).stopReason).toBe('done');
  expect(userMessages(model.requests.at(-1))).toEqual(['Do the work.', ...sent]);
});

test('runs take the one place in the order they came, and one can be cancelled or paused while it waits', async () => {
  const first = held(finish());
  const model = await service.model(first);
  const holder = await service.submit({ model: model.name });
  await until(first.wasAsked);
  const waiting = [];
  for (const _ of [1, 2, 3, 4]) {
    waiting.push(await service.submit({ agent: 'nothing' }));
    await service.event(waiting.at(-1), 'queued');
  }
  const [cancelled, paused, ...rest] = waiting;

  expect(await service.cancel(cancelled)).toMatchObject({ state: 'cancelled', startedAt: null });
  await service.client.control(paused, 'pause');
  first.release();
  await service.ended(rest[1]);
  await service.client.control(paused, 'resume');

  const runs = await Promise.all([holder, ...rest, paused].map((id) => service.ended(id)));
  const moments = runs.flatMap(({ startedAt, endedAt }) => [startedAt, endedAt]);
  expect(moments).toEqual(moments.toSorted());
});

test('cancelling drops the model call in flight', async () => {
  const reply = held(finish());
  const model = await service.model(reply);
  const id = await service.submit({ model: model.name });
  await until(reply.wasAsked);

  expect((await service.cancel(id)).state).toBe('cancelled');
  await until(() => model.requests[0].signal.aborted);
  expect(
    (
      await service
        .temporal()
        .workflow.getHandle(id)
        .result()
        .catch((error) => error.cause)
    ).name,
  ).toBe('CancelledFailure');
});
