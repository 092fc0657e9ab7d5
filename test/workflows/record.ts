/** `npm run test:record` runs these scenarios and writes their histories, which `replay.test.ts` then replays. */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { storeFolder } from '../../cli/induction-tasks.ts';
import { generateTasks } from '../../core/induction/generate.ts';
import { inductionFolder } from '../../core/induction/task-folders.ts';
import { serveScriptedTrainer } from '../../infra/scripted-trainer.ts';
import { cast, plans } from '../support/cast.ts';
import { Cluster } from '../support/cluster.ts';
import { answer, loopAgent } from '../support/command-agent.ts';
import { experimentEnded, experimentWhen } from '../support/experiments.ts';
import { historiesOf, saveHistories } from '../support/histories.ts';
import { nightClosed, serveWebhook, yearly } from '../support/schedules.ts';
import { atFirst, bash, finish, held, turns } from '../support/scripts.ts';
import { TestService, until } from '../support/service.ts';

const folder = join(import.meta.dirname, 'histories');

let service: TestService;
beforeAll(async () => {
  rmSync(folder, { recursive: true, force: true });
  service = await TestService.start();
});
afterAll(() => service.dispose());

async function save(scenario: string, workflowId: string, name = 'run', temporal = service.temporal()) {
  await until(async () => (await temporal.workflow.getHandle(workflowId).describe()).closeTime);
  await saveHistories(temporal, workflowId, join(folder, scenario), name);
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
  const run = await service.run({ model: model.name, budget: { turns: 28 }, judge: { every: 1 } });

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

test('moved', async () => {
  const cluster = await new Cluster().startAll();
  onTestFinished(() => cluster.dispose());
  const first = await cluster.addWorker();
  const stuck = held(finish());
  const model = await cluster.model(turns(bash('true'), (request) => (stuck.wasAsked() ? finish() : stuck(request))));
  const id = await cluster.submit({ model: model.name });
  await until(stuck.wasAsked);
  await first.kill();
  await cluster.addWorker();

  expect((await cluster.ended(id)).state).toBe('finished');
  const temporal = cluster.temporal();
  await save('moved', id, 'run', temporal);
  for await (const { workflowId } of temporal.workflow.list({ query: "WorkflowType = 'errand'" }))
    await save('moved', workflowId, 'errand', temporal);
}, 180_000);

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

test('rounds', async () => {
  const model = await service.model(() => ({ text: 'solve = abs' }));
  const answers = [{ status: 202 }, { status: 200, body: { model: `${model.key}/trained` } }];
  const { url, close } = await serveScriptedTrainer(() => answers.shift());
  const { id } = await service.client.experiments.submit({
    name: 'rounds',
    tasks: [await storeFolder(service.client, inductionFolder(generateTasks({ seed: 1, count: 1, depth: 1 })[0].task))],
    arms: { recipe: { agent: 'sample', samples: 1, model: model.name, reward: 'verified' } },
    trainer: { url, rounds: 1 },
    study: { kind: 'support', epsilon: 0.5 },
  });

  expect((await experimentEnded(service, id).finally(close)).ledger.scored).toBe(2);
  await save('rounds', id, 'experiment');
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
