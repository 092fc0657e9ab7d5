import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify as toToml } from 'smol-toml';
import { expect, onTestFinished, test } from 'vitest';
import { stringify as toYaml } from 'yaml';
import { experimentEnded, givesUp, solves, tasksOn, usage } from '../support/experiments.ts';
import { bash, fileCheck, turns } from '../support/scripts.ts';
import { serviceForFile, TestService } from '../support/service.ts';

const service = serviceForFile();

const taskFiles = (name: string) => ({
  [`tasks/${name}/task.toml`]: toToml({ proctor: { checks: [fileCheck('solved')] } }),
  [`tasks/${name}/instruction.md`]: `Solve ${name}.`,
  [`tasks/${name}/solution/solve.sh`]: 'touch solved',
});

function experimentFile(name: string, spec) {
  const files = { ...taskFiles('one'), ...taskFiles('two'), 'tasks/README.md': '', 'tasks/notes/todo': '' };
  return join(
    service.folder(name, { ...files, [`${name}.yaml`]: toYaml({ tasks: ['tasks/*'], ...spec }) }),
    `${name}.yaml`,
  );
}

test('a file ends in a verdict and a gate, from independent runs whose seeds the arms share', async () => {
  const [current, candidate] = [await service.model(solves), await service.model(givesUp)];
  const arms = { current: { model: current.name }, candidate: { model: candidate.name } };
  const file = experimentFile('upgrade', { repeats: 3, concurrency: 2, arms });
  const { code, stdout, stderr } = await service.cli(['experiment', file, '--fail-on', 'lower', '--json']);

  const report = JSON.parse(stdout);
  expect(code).toBe(1);
  expect(stderr).toMatch(/notes has no task.toml.*█{20} 12\/12 · 12,000 tokens/s);
  expect(report).toMatchObject({
    name: 'upgrade',
    ledger: { planned: 12, scored: 12 },
    arms: [
      { name: 'current', mean: 1 },
      { name: 'candidate', mean: 0 },
    ],
    comparisons: [{ difference: -1, verdict: 'lower', decidedBy: 'withinTasks' }],
    gate: { passed: false },
  });
  const seedsOf = ({ requests }) => requests.map(({ body }) => body.seed).sort();
  expect([current.requests.length, new Set(seedsOf(current)).size]).toEqual([6, 6]);
  expect(seedsOf(candidate)).toEqual(seedsOf(current));

  const runs = (await service.client.runs({ experiment: report.id })).items;
  expect(new Set(runs.map(({ spec }) => spec.judge.model))).toEqual(new Set([current.name]));
  const underWayAt = (time: string) =>
    runs.filter(({ createdAt, endedAt }) => createdAt <= time && time < endedAt).length;
  expect(Math.max(...runs.map(({ createdAt }) => underWayAt(createdAt)))).toBe(2);

  expect(await service.json(['report', 'upgrade', '--fail-on', 'lower']).catch(String)).toMatch(/exited with 1/);
  const get = (path: string) =>
    fetch(`${service.file.url}${path}`, { headers: { authorization: `Bearer ${service.token}` } });
  const reread = await (await get(`/v1/experiments/${report.id}/report?level=0.9&failOn=not-proven`)).json();
  expect(reread).toMatchObject({ level: 0.9, gate: { passed: false } });
  expect(reread.warnings).toContain('This is not the level that the experiment planned.');
  expect((await get('/v1/experiments/upgrade/report?format=csv')).headers.get('content-type')).toMatch(/^text\/csv/);
  expect((await (await get('/v1/experiments/upgrade/report?level=high')).json()).detail).toMatch(
    /"level" must be a number/,
  );
  const { parameters } = (await (await get('/openapi.json')).json()).paths['/v1/experiments/{id}/report'].get;
  expect(parameters.map(({ name }) => name)).toContain('failOn');
});

test('a dry run stores nothing, and warns of a design that cannot reach significance', async () => {
  const file = experimentFile('small', { template: 'agent_ab', agents: ['nothing', 'solution'] });
  const { stdout } = await service.cli(['experiment', file, '--dry-run']);
  const larger = await service.json(['experiment', file, '--dry-run', '--repeats', '50']);

  expect(stdout).toMatch(/2 tasks × 2 arms × 1 repeat = 4 runs.*\none +\w{12} +1 +1\n.*cannot reach significance/s);
  expect(larger.detectable).toBeGreaterThan(0.15);
  expect(larger.detectable).toBeLessThan(0.25);
  expect((await service.client.experiments.list({ name: 'small' })).items).toEqual([]);
});

test('a pilot counts, forecasts, and goes on with the tasks as they were, however their files have changed', async () => {
  const model = await service.model(solves);
  await service.client.model(model.name, { prices: { input: 10, output: 10 } });
  const arms = { 100: { budget: { turns: 100 } }, 50: { budget: { turns: 50 } } };
  const file = experimentFile('pilot', { repeats: 2, defaults: { model: model.name } });
  appendFileSync(file, `arms:\n  100: ${JSON.stringify(arms[100])}\n  50: ${JSON.stringify(arms[50])}\n`);
  const piloted = await service.json(['experiment', file, '--pilot', '3']);

  expect(piloted).toMatchObject({ state: 'paused', pause: { by: 'pilot' }, ledger: { scored: 4, pending: 4 } });
  expect([piloted.spent.usd, piloted.forecast.usd.expected, piloted.forecast.tokens.expected]).toEqual([
    0.04, 0.08, 8000,
  ]);
  expect(piloted.forecast.secondsLeft.expected).toBeGreaterThan(0);
  expect(await service.client.experiments.report(piloted.id)).toMatchObject({ final: false });
  expect((await service.cli(['experiments', 'show', 'pilot', '--fail-on', 'not-proven'])).code).toBe(1);
  await expect(service.client.experiments.report('pilot', { metric: 'check:solvd' })).rejects.toThrow(
    /did you mean "check:solved"/,
  );

  const one = join(file, '../tasks/one');
  writeFileSync(join(one, 'instruction.md'), 'Another task altogether.');
  await service.upload(one);
  const report = await service.json(['experiments', 'resume', 'pilot', '--wait']);
  expect(report).toMatchObject({ final: true, looks: 1, ledger: { scored: 8 }, comparisons: [{ baseline: '100' }] });
  const asked = model.requests.map(({ body }) => /Solve \w+/.exec(body.messages[1].content)?.[0]).sort();
  expect(asked).toEqual([...Array(4).fill('Solve one'), ...Array(4).fill('Solve two')]);

  const extended = await service
    .json(['experiments', 'extend', 'pilot', '--repeats', '1', '--task', one])
    .catch(String);
  expect(extended).toMatch(/two different tasks are named "one"/);
  const [third] = await tasksOn(service, 1);
  const again = await service.json(['experiments', 'extend', 'pilot', '--repeats', '1', '--task', third, '--wait']);
  expect(again).toMatchObject({ looks: 2, ledger: { planned: 18, scored: 18 } });
  expect(model.requests.length).toBe(18);
});

test('only what infrastructure ended is retried, a bounded number of times, from its last turn, in plain view', async () => {
  let isBroken = true;
  const pass = await service.model(solves);
  const fail = await service.model(givesUp);
  const flaky = await service.model(
    turns({ ...bash('touch solved'), usage }, (request) => (isBroken ? { status: 404 } : givesUp(request))),
  );
  const arms = Object.fromEntries(
    Object.entries({ pass, fail, flaky }).map(([name, model]) => [name, { model: model.name }]),
  );
  const { experiments } = service.client;
  const { id } = await experiments.submit({ name: 'retries', tasks: await tasksOn(service, 1), arms, retries: 1 });

  expect(await experimentEnded(service, id)).toMatchObject({ ledger: { scored: 2, errored: 1 }, retries: 1 });
  const {
    missing,
    arms: [, , reported],
  } = await experiments.report(id);
  expect(missing).toMatchObject([{ arm: 'flaky', standing: 'errored', reason: expect.stringContaining('404') }]);
  expect(reported).toMatchObject({ n: 0, retries: 1, cases: { worst: 0, best: 1 } });

  isBroken = false;
  expect(await service.json(['experiments', 'retry', id, '--wait'])).toMatchObject({ looks: 1, ledger: { scored: 3 } });
  expect([pass, fail, flaky].map(({ requests }) => requests.map(({ turn }) => turn))).toEqual([[1], [1], [1, 2, 2, 2]]);
  const cell = (await experiments.cells(id)).items.find(({ arm }) => arm === 'flaky');
  const attempts = await Promise.all(cell.runs.map((run) => service.client.run(run)));
  expect(attempts.map(({ state }) => state)).toEqual(['errored', 'errored', 'finished']);
  expect(attempts[2]).toMatchObject({
    retryOf: cell.runs[1],
    poolable: true,
    usage: { turns: 2 },
    score: { percent: 100 },
  });
  expect((await experiments.get(id)).spent.tokens).toBe(4000);
  await expect(experiments.retry(id)).rejects.toThrow(/no run that infrastructure ended/);

  const exported = await service.json(['export', '--experiment', 'retries', '--out', 'retried']);
  expect(exported.items).toHaveLength(5);
  expect((await service.json(['import', 'retried'])).items).toMatchObject(Array(5).fill({ outcome: 'present' }));

  const elsewhere = await TestService.start();
  onTestFinished(() => elsewhere.dispose());
  await elsewhere.json(['import', ...exported.items.map(({ id }) => join(service.scratch, 'retried', id)).reverse()]);
  expect(await elsewhere.json(['leaderboard'])).toMatchObject({
    runs: { valid: 3 },
    excluded: [{ reason: 'retried', count: 2 }],
  });
  const compared = await elsewhere.json(['compare', `${id}/fail`, `${id}/flaky`, '--vary', 'model']);
  expect(compared).toMatchObject({ arms: [{ mean: 0 }, { mean: 1, retries: 2 }] });
  expect(compared.warnings).toContainEqual(expect.stringContaining('ran elsewhere'));
});

test('a grader that returns 2, -1, NaN or nothing earns nothing, and is not asked again', async () => {
  const rewards = ['2', '-1', 'NaN', '', '1'];
  const checks = rewards.map((reward, at) => ({
    id: `r${at}`,
    kind: 'reward',
    run: `echo '${reward}' >/logs/verifier/reward.txt`,
  }));
  const { experiments } = service.client;
  const { id } = await experiments.submit({
    name: 'range',
    tasks: [await service.task({ checks })],
    arms: { idle: { agent: 'nothing' } },
  });

  expect(await experimentEnded(service, id)).toMatchObject({ ledger: { scored: 1 }, retries: 0 });
  expect((await experiments.report(id)).arms[0].mean).toBe(0.2);
  const [run] = (await service.client.runs({ experiment: id })).items;
  const causes = ['is 2, outside 0 to 1', 'is -1, outside 0 to 1', 'is not a number', 'is empty'];
  expect(run.checks.slice(0, 4)).toMatchObject(
    causes.map((cause) => ({ status: 'FAIL', earned: 0, detail: expect.stringContaining(cause) })),
  );
});

test('early stopping ends an experiment that has its answer, and the ledger still adds up', async () => {
  const { experiments } = service.client;
  const files = { 'solution/solve.sh': 'touch solved' };
  const tasks = [];
  for (let count = 0; count < 24; count += 1) tasks.push(await service.task({ checks: [fileCheck('solved')] }, files));
  const arms = { nothing: { agent: 'nothing' }, solution: { agent: 'solution' } };
  const { id } = await experiments.submit({ name: 'early', tasks, arms, earlyStopping: true, concurrency: 2 });

  const { stopReason, ledger } = await experimentEnded(service, id);
  expect(stopReason).toBe('answer');
  expect(ledger.scored + ledger.cancelled).toBe(48);
  expect(ledger.scored).toBeLessThanOrEqual(28);
  expect(await experiments.report(id)).toMatchObject({
    ledger,
    final: true,
    comparisons: [{ verdict: 'higher', decidedBy: 'sequential' }],
  });
});

test('a submission is refused whole, or is made once for its key', async () => {
  const model = await service.model(solves);
  const tasks = await tasksOn(service, 1);
  const spec = { name: 'once', tasks, arms: { a: { agent: 'nothing' }, b: { model: model.name } } };
  const { experiments } = service.client;
  const post = async (body) => {
    const headers = { authorization: `Bearer ${service.token}`, 'idempotency-key': 'once' };
    return (
      await fetch(`${service.file.url}/v1/experiments`, { method: 'POST', headers, body: JSON.stringify(body) })
    ).json();
  };

  await expect(experiments.submit({ ...spec, budget: { usd: 1 } })).rejects.toThrow(/arm "b" has no known price/);
  await expect(experiments.submit({ ...spec, arms: { ...spec.arms, c: { agent: 'solution' } } })).rejects.toThrow(
    /arm "c": agent: .* has no solution/,
  );
  await expect(experiments.submit({ ...spec, repeats: 30_000 })).rejects.toThrow(/60000 runs; the most is 50000/);
  await expect(experiments.submit({ ...spec, k: 2 })).rejects.toThrow(/pass@2 needs at least 2 repeats/);
  await expect(experiments.submit({ ...spec, arms: { a: spec.arms.a }, failOn: 'lower' })).rejects.toThrow(/two arms/);
  const [first, second] = await Promise.all([post(spec), post(spec)]);
  expect(second.id).toBe(first.id);
  expect(await post({ ...spec, arms: { b: spec.arms.b, a: spec.arms.a } })).toMatchObject({ status: 409 });
  expect((await experiments.list({ name: 'once' })).items.length).toBe(1);
  await experimentEnded(service, first.id);
  await expect(experiments.extend(first.id, { budget: { usd: 1 } })).rejects.toThrow(/frozen; cap tokens instead/);
});
