/** `npm run test:record` runs these scenarios and writes their histories, which `replay.test.ts` then replays. */
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { historyToJSON } from '@temporalio/common/proto-utils';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { cast, plans } from '../support/cast.ts';
import { answer, loopAgent } from '../support/command-agent.ts';
import { experimentEnded, experimentWhen } from '../support/experiments.ts';
import { historiesOf } from '../support/histories.ts';
import { nightClosed, serveWebhook, yearly } from '../support/schedules.ts';
import { atFirst, bash, finish, held, turns } from '../support/scripts.ts';
import { TestService, until } from '../support/service.ts';

const folder = join(import.meta.dirname, 'histories');

let service: TestService;
beforeAll(async () => {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  service = await TestService.start();
});
afterAll(() => service.dispose());

/** These name the machine that made the recording, and a replay reads none of them. */
const local = new Set(['identity', 'stackTrace', 'stickyTaskQueue']);

/** Saves the histories of a workflow and of its children. */
async function save(scenario: string, workflowId: string, name = 'run') {
  const temporal = service.temporal();
  await until(async () => (await temporal.workflow.getHandle(workflowId).describe()).closeTime);
  for (const [index, history] of (await historiesOf(temporal, workflowId)).entries()) {
    const { events } = JSON.parse(historyToJSON(history), (key, value) => {
      if (value?.kind === 'TASK_QUEUE_KIND_STICKY') return { ...value, name: 'sticky' };
      return local.has(key) ? undefined : value;
    });
    const lines = events.map((event) => JSON.stringify(event)).join(',\n');
    const file = join(folder, `${scenario}.${name}${index > 0 ? `.${index + 1}` : ''}.json`);
    writeFileSync(file, `{"workflowId":${JSON.stringify(workflowId)},"history":{"events":[\n${lines}\n]}}\n`);
    for (const event of events) {
      const child = event.childWorkflowExecutionStartedEventAttributes?.workflowExecution.workflowId;
      const name = child?.includes('/') ? child.split('/').at(-1) : 'run';
      // Of an experiment's runs, the last to start is the one that is kept.
      if (child) await save(scenario, child, name);
    }
  }
}

test('steered', async () => {
  const first = held(bash('true'));
  const throttled = { status: 429, headers: { 'retry-after': '0' } };
  const model = await service.model(turns(first, atFirst([throttled], finish())));
  const id = await service.submit({ model: model.name });
  await until(first.wasAsked);
  await service.client.control(id, 'pause');
  first.release();
  await service.event(id, 'released');
  await service.client.control(id, 'intervene', { message: 'Carry on.' });
  await service.client.control(id, 'resume');

  expect(await service.ended(id)).toMatchObject({ state: 'finished', assisted: ['operator'] });
  await save('steered', id);
});

test('cancelled', async () => {
  const model = await service.model(turns(bash('sleep 600', 600)));
  const id = await service.submit({ model: model.name });
  await service.event(id, 'tool_running');

  expect((await service.cancel(id)).state).toBe('cancelled');
  await save('cancelled', id);
});

test('errored', async () => {
  const model = await service.model(turns(bash('true'), { status: 404 }));
  const run = await service.run({ model: model.name });

  expect(run.state).toBe('errored');
  await save('errored', run.id);
});

test('long', async () => {
  const model = await service.model(cast({ main: () => bash('true') }));
  const run = await service.run({ model: model.name, budget: { turns: 55 } });

  expect((await historiesOf(service.temporal(), `${run.id}/main`)).length).toBe(2);
  await save('long', run.id);
});

test('supervised', async () => {
  const script = cast({
    planner: plans({ a: [], b: [] }),
    a: () => bash('echo a > clash; seq 1000 1999'),
    b: turns(bash('echo b > clash')),
    summary: () => ({ text: 'Done: nothing.' }),
    integration: ({ turn }) => bash(`touch ${turn}`),
    rescue: turns(bash('touch rescued')),
  });
  const model = await service.model(script);
  await service.client.model(model.name, { contextWindow: 5000 });
  const spec = { harness: 'parallel', budget: { turns: 13 }, judge: { every: 3 }, rescue: true };
  const task = await service.task({ smoke: 'true' });
  const run = await service.run({ task, model: model.name, ...spec, compaction: ['structured_eviction'] });

  expect(run.compaction.passes * run.checkpoints.total).toBeGreaterThan(0);
  expect(run.sessions.map(({ id }) => id)).toEqual(expect.arrayContaining(['fix-1', 'rescue-integration']));
  await save('supervised', run.id);
});

test('external', async () => {
  const model = await service.model(turns(bash('true'), answer));
  const run = await service.run({ agent: loopAgent, model: model.name });

  expect(run.stopReason).toBe('done');
  await save('external', run.id);
});

test('experiment', async () => {
  const first = held(bash('true'));
  const model = await service.model(turns(first));
  const { experiments } = service.client;
  const arms = { floor: { agent: 'nothing' }, agent: { model: model.name } };
  const { id } = await experiments.submit({ name: 'recorded', tasks: [await service.task()], arms });
  const { ledger } = await experimentWhen(service, id, ({ ledger }) => ledger.scored === 1 && first.wasAsked());
  const [{ id: run }] = (await service.client.runs({ experiment: id, provider: model.key })).items;
  const workflow = service.temporal().workflow.getHandle(id);
  await workflow.signal('pause');
  await service.event(run, 'paused');
  await workflow.cancel();

  expect((await experimentEnded(service, id)).ledger).toEqual({ ...ledger, pending: 0, cancelled: 1 });
  await save('experiment', id, 'experiment');
});

test('night', async () => {
  const hook = await serveWebhook([503]);
  const model = await service.model(() => ({ status: 404 }));
  const experiment = { name: 'nightly', tasks: [await service.task()], arms: { a: { model: model.name } }, retries: 0 };
  await service.client.schedules.put('recorded', { cron: yearly, experiment, webhook: hook.url });
  const { id } = await service.client.schedules.trigger('recorded');

  expect((await nightClosed(service, 'recorded', 1)).alerts).toMatchObject([{ delivery: 'delivered', attempts: 2 }]);
  await save('night', id, 'night');
});
