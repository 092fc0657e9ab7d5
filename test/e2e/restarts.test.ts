import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { databases } from '../support/postgres.ts';
import { isRunning, processTree, signalAll } from '../support/processes.ts';
import { bash, held, linesCheck, turns } from '../support/scripts.ts';
import { serviceForFile, TestService, until } from '../support/service.ts';

const service = serviceForFile();

const append = (line: number) => bash(`echo ${line} >> lines.txt`);

test('an orderly stop waits for the reply in flight, leaves a command running, and resets no budget', async () => {
  const third = held(append(3));
  const asking = await service.model(turns(append(1), append(2), third, append(4), append(5), append(6)));
  const running = await service.model(turns(bash('echo 1 >> lines.txt; sleep 4; echo 2 >> lines.txt')));
  const limited = await service.submit({
    task: await service.task({ checks: [linesCheck(5)] }),
    model: asking.name,
    budget: { turns: 5 },
  });
  const busy = await service.submit({ task: await service.task({ checks: [linesCheck(2)] }), model: running.name });
  await Promise.all([until(third.wasAsked), service.event(busy, 'tool_running')]);

  const stopping = service.stop();
  await sleep(1000);
  third.release();
  expect(await stopping).toBe(0);
  await service.start();

  expect(await service.ended(limited)).toMatchObject({ stopReason: 'turns', score: { percent: 100 } });
  expect(asking.requests.map(({ turn }) => turn)).toEqual([1, 2, 3, 4, 5]);
  expect((await service.ended(busy)).score.percent).toBe(100);
  expect(await service.events(busy, 'restored')).toEqual([]);
});

test('a reply that arrives while Temporal and the database are dead is kept', async () => {
  const second = held(append(2));
  const model = await service.model(turns(append(1), second));
  const id = await service.submit({ task: await service.task({ checks: [linesCheck(2)] }), model: model.name });
  await until(second.wasAsked);

  const children = processTree(service.process.pid).slice(1);
  signalAll(children, 'SIGKILL');
  await until(() => !children.some(isRunning));
  second.release();

  await until(() => model.requests.length === 3);
  expect((await service.ended(id)).score.percent).toBe(100);
  expect(model.requests.map(({ turn }) => turn)).toEqual([1, 2, 3]);
});

test('a run goes on from its log when Temporal has forgotten it', async () => {
  const second = held(append(2));
  const model = await service.model(turns(append(1), second), { maxConcurrent: 1 });
  const id = await service.submit({ task: await service.task({ checks: [linesCheck(2)] }), model: model.name });
  await until(second.wasAsked);

  await service.kill({ tree: true });
  rmSync(join(service.path, 'temporal'), { recursive: true });
  second.release();
  await service.start();

  expect((await service.ended(id)).score.percent).toBe(100);
  expect(model.requests.map(({ turn }) => turn)).toEqual([1, 2, 2, 3]);
  expect(service.log).toContain('starting a workflow for a run that has none');
});

test("a wake that comes before a workflow's first task does not wedge it", async () => {
  const { id: runId } = await service.run({ agent: 'nothing' });
  const { workflow } = service.temporal();
  const { taskQueue } = await workflow.getHandle(runId).describe();

  const options = { workflowId: `${runId}-again`, taskQueue, args: [{ runId }], signal: 'wake' };
  const handle = await workflow.signalWithStart('run', options);

  const outcome = async () => {
    const { events } = await handle.fetchHistory();
    return events.find((each) => each.workflowTaskFailedEventAttributes || each.activityTaskScheduledEventAttributes);
  };
  expect((await until(outcome)).activityTaskScheduledEventAttributes?.activityType.name).toBe('admit');
});

test('a run whose workflow was terminated ends as cancelled, without its sandbox', async () => {
  const model = await service.model(turns(bash('sleep 600', 600)));
  const id = await service.submit({ model: model.name });
  await service.event(id, 'tool_running');

  await service.temporal().workflow.getHandle(id).terminate();
  await service.stop();
  await service.start();

  expect((await service.ended(id)).state).toBe('cancelled');
  expect((await service.sandboxes(id)).names).toEqual([]);
});

test("a second installation runs on the first one's Temporal server, and on external Postgres where there is one", async () => {
  const database = await databases.find(({ name }) => name === 'Postgres')?.open();
  const external = { TEMPORAL_ADDRESS: service.file.temporalAddress, PROCTOR_DATABASE_URL: database?.url ?? '' };
  const second = await TestService.start(external);
  onTestFinished(() => second.dispose().then(() => database?.stop()));
  const model = await second.model(turns(append(1), append(2)), { maxConcurrent: 1 });
  const task = await second.task({ checks: [linesCheck(2)] });

  const runs = await Promise.all([1, 2, 3, 4, 5].map(() => second.run({ task, model: model.name })));

  expect(runs.map(({ score }) => score.percent)).toEqual([100, 100, 100, 100, 100]);
  expect(await second.client.service()).toMatchObject({
    database: database ? 'external' : 'embedded',
    temporal: { uiUrl: null },
  });
  expect((await service.temporal().workflow.getHandle(runs[0].id).describe()).type).toBe('run');
});
