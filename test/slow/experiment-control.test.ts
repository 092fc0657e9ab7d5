import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { experimentEnded, experimentWhen, solves, tasksOn, usage } from '../support/experiments.ts';
import { bash, held, turns } from '../support/scripts.ts';
import { serviceForFile, until } from '../support/service.ts';

const service = serviceForFile();

async function submit(model, more = {}, tasks = 2) {
  const arms = { a: {}, b: { sampling: { temperature: 1 } } };
  const spec = {
    name: 'control',
    tasks: await tasksOn(service, tasks),
    defaults: { model: model.name, judge: false },
    arms,
  };
  return (await service.client.experiments.submit({ ...spec, concurrency: 2, ...more })).id;
}

const runsOf = async (id: string) => (await service.client.runs({ experiment: id })).items;
const allRunsAre = (id: string, state: string) =>
  until(async () => (await runsOf(id)).every((run) => run.state === state));

test("a pause reaches the runs and stops the clock, and a resume leaves a run's own pause alone", async () => {
  const first = held({ ...bash('true'), usage });
  const model = await service.model(turns(first, solves));
  const id = await submit(model);
  await until(() => model.requests.length === 2);
  const [own] = await runsOf(id);
  await service.client.control(own.id, 'pause');
  const paused = await service.json(['experiments', 'pause', id]);
  await allRunsAre(id, 'paused');
  first.release();
  for (const run of await runsOf(id)) await service.event(run.id, 'released');

  await expect(service.client.control(own.id, 'resume')).rejects.toThrow(/proctor experiments resume/);
  expect(model.requests.length).toBe(2);
  expect((await service.client.experiments.get(id)).spent.wallSeconds).toBe(paused.spent.wallSeconds);

  await service.temporalCli('workflow', 'signal', '--workflow-id', id, '--name', 'resume');
  await experimentWhen(service, id, ({ ledger }) => ledger.scored === 3);
  expect((await service.client.run(own.id)).state).toBe('paused');
  await service.client.control(own.id, 'resume');
  expect((await experimentEnded(service, id)).ledger.scored).toBe(4);
});

test.each([
  ['a bad key', { status: 401, body: { error: { message: 'Incorrect API key' } } }],
  [
    'an exhausted quota',
    { status: 429, body: { error: { code: 'insufficient_quota', message: 'You exceeded your current quota' } } },
  ],
])('%s pauses the experiment, and fails no run', async (_, refusal) => {
  let isMended = false;
  const model = await service.model((request) => (isMended ? solves(request) : refusal));
  const id = await submit(model);
  const waited = await service.cli(['experiments', 'show', id, '--wait']);

  expect(waited.code).toBe(3);
  expect(waited.stdout).toContain(refusal.body.error.message);
  await allRunsAre(id, 'paused');
  expect(model.requests.length).toBeLessThanOrEqual(2);
  isMended = true;
  await service.client.experiments.control(id, 'resume');
  expect(await experimentEnded(service, id)).toMatchObject({ ledger: { scored: 4 }, retries: 0 });
});

test('an arm whose runs all error pauses the experiment once', async () => {
  const model = await service.model(() => ({ status: 404, body: { error: { message: 'no such model' } } }));
  const id = await submit(model, { arms: { typo: {} }, repeats: 13, retries: 0 }, 1);

  const { pause } = await experimentWhen(service, id, ({ pause }) => pause);
  expect(pause.reason).toMatch(/10 runs of arm "typo" errored.*no such model/);
  await service.client.experiments.control(id, 'resume');
  expect((await experimentEnded(service, id)).ledger.errored).toBe(13);
});

test('a cancelled experiment gives no verdict, and can be taken up again with no turn bought twice', async () => {
  const second = held(await solves(null));
  const model = await service.model(turns({ ...bash('true'), usage }, second));
  const id = await submit(model);
  await until(() => model.requests.length === 4);
  await service.temporal().workflow.getHandle(id).cancel();

  expect(await experimentEnded(service, id)).toMatchObject({ state: 'cancelled', ledger: { cancelled: 4 } });
  expect((await runsOf(id)).map(({ state }) => state)).toEqual(['cancelled', 'cancelled']);
  expect(await service.client.experiments.report(id, { failOn: 'not-proven' })).toMatchObject({
    final: false,
    gate: { passed: false },
  });
  for (const command of [['experiments', 'show'], ['report']])
    expect((await service.cli([...command, id, '--fail-on', 'lower'])).code).toBe(1);
  await expect(service.client.experiments.retry(id)).rejects.toThrow(/--cancelled/);
  await expect(service.client.experiments.extend(id, { repeats: 1 })).rejects.toThrow(/--cancelled/);

  second.release();
  await service.client.experiments.retry(id, { cancelled: true });
  expect(await experimentEnded(service, id)).toMatchObject({
    state: 'finished',
    ledger: { scored: 4 },
    spent: { tokens: 8000 },
  });
  expect(model.requests.filter(({ turn }) => turn === 1).length).toBe(4);
});

test('to throw away work, or to lower a cap, shows in the report', async () => {
  const second = held(await solves(null));
  const model = await service.model(turns({ ...bash('true'), usage }, second));
  const { experiments } = service.client;
  const id = await submit(model, {}, 1);
  await until(() => model.requests.length === 4);
  expect((await experiments.extend(id, { budget: { tokens: 50_000 } })).looks).toBe(2);
  expect((await experiments.extend(id, { budget: { tokens: 90_000 } })).looks).toBe(2);
  await experiments.control(id, 'cancel');
  await experimentEnded(service, id);

  second.release();
  const { warnings } = await service.json(['experiments', 'retry', id, '--cancelled', '--afresh', '--wait']);
  expect(model.requests.filter(({ turn }) => turn === 1).length).toBe(4);
  expect(warnings).toContain('An operator threw away the work of 1 attempt in arm "b", which gave it second chances.');
});

test('an experiment that finished on its cap can have it raised, to retry what errored', async () => {
  let isBroken = true;
  const model = await service.model((request) =>
    isBroken && request.body.temperature === 1 ? { status: 404 } : solves(request),
  );
  const { experiments } = service.client;
  // With this seed the broken arm goes first.
  const id = await submit(model, { budget: { tokens: 1000 }, retries: 0, concurrency: 1, seed: 1 }, 1);
  await experimentEnded(service, id);

  isBroken = false;
  await expect(experiments.retry(id)).rejects.toThrow(/raise it with/);
  await experiments.extend(id, { budget: { tokens: 5000 } });
  await experiments.retry(id);
  expect((await experimentEnded(service, id)).ledger.scored).toBe(2);
});

test('a cap in dollars holds across a restart, is not passed, and leaves whole pairs', async () => {
  const model = await service.model(solves);
  await service.client.model(model.name, { prices: { input: 1000, output: 1000 } });
  const id = await submit(model, { budget: { usd: 7 }, repeats: 3, concurrency: 4 });
  await experimentWhen(service, id, ({ ledger }) => ledger.scored > 0);
  await service.kill();
  await service.start();

  const ended = await experimentEnded(service, id);
  expect(ended).toMatchObject({
    state: 'finished',
    stopReason: 'usd',
    spent: { usd: 6 },
    ledger: { scored: 6, cancelled: 6 },
  });
  expect(await service.client.experiments.report(id)).toMatchObject({ final: true, arms: [{ n: 3 }, { n: 3 }] });

  for (const tooLittle of [{ repeats: 1 }, { budget: { usd: 7.5 } }])
    await expect(service.client.experiments.extend(id, tooLittle)).rejects.toThrow(/each arm would not fit/);
  expect(await service.client.experiments.get(id)).toEqual(ended);
});

test('a run that would spend past the cap is stopped, its partner does not count, and a higher cap takes both up', async () => {
  const isLong = (request) => request.body.temperature === 1 && request.turn < 6;
  const model = await service.model(async (request) =>
    isLong(request) ? { ...bash('sleep 0.5'), usage } : solves(request),
  );
  const id = await submit(model, { budget: { tokens: 4000 } }, 1);

  expect(await experimentEnded(service, id)).toMatchObject({
    stopReason: 'tokens',
    spent: { tokens: 4000 },
    ledger: { cancelled: 2 },
  });
  const { items } = await service.client.experiments.cells(id);
  expect(items.find(({ arm }) => arm === 'a').reason).toMatch(/without its partner/);
  await expect(service.client.experiments.extend(id, { repeats: 1 })).rejects.toThrow(
    /has spent 4000 of budget.tokens/,
  );

  const report = await service.json(['experiments', 'extend', id, '--budget', 'tokens=9000', '--wait']);
  expect(report).toMatchObject({ looks: 2, ledger: { scored: 2 }, arms: [{ tokens: 1000 }, { tokens: 6000 }] });
  expect(model.requests.length).toBe(7);
});

test('a cap in wall time counts the time that the service was down', async () => {
  const model = await service.model(() => bash('sleep 600', 600));
  const id = await submit(model, { budget: { wallSeconds: 8 } });
  await until(() => model.requests.length === 2);
  await service.kill();
  await sleep(8000);
  await service.start();

  expect(await experimentEnded(service, id, 30_000)).toMatchObject({
    stopReason: 'wallSeconds',
    ledger: { cancelled: 4 },
  });
  expect(model.requests.length).toBe(2);
});

test('no call is made past a cap in wall time, however late the experiment is to cancel its runs', async () => {
  const first = held(bash('true'));
  const model = await service.model(turns(first, solves));
  const id = await submit(model, { budget: { wallSeconds: 10 } });
  await until(() => model.requests.length === 2);
  await service.temporal().workflow.getHandle(id).terminate();
  await experimentWhen(service, id, ({ spent }) => spent.wallSeconds > 10);

  first.release();
  await sleep(3000);

  expect(model.requests.length).toBe(2);
  await service.json(['experiments', 'cancel', id]);
  await experimentEnded(service, id);
});
