import { expect, test } from 'vitest';
import { cast, plans } from '../support/cast.ts';
import { bash, call, fileCheck, toolResults, turns } from '../support/scripts.ts';
import { serviceForFile, until } from '../support/service.ts';

const service = serviceForFile();

test('runs that differ only in their time limit never pool, and are compared only when it is named', async () => {
  const model = await service.model(turns(bash('touch answer')));
  const task = await service.task({ checks: [{ ...fileCheck('answer'), category: 'functional' }] });
  const [short, long] = await Promise.all(
    [600, 900].map((seconds) => service.run({ task, model: model.name, budget: { seconds } })),
  );
  await service.ended((await service.client.regrade(short.id)).id);

  const refusal = await service.cli(['compare', short.id, long.id]);
  expect(refusal).toMatchObject({ code: 2, stdout: '' });
  expect(refusal.stderr).toMatch(/budget.seconds is 600 in the baseline and 900 .* --vary budget.seconds/);

  const sets = [`setup:${short.setup.slice(0, 12)}`, `key:${long.key}`];
  const report = await service.json(['compare', ...sets, '--vary', 'budget.seconds']);
  expect(report).toMatchObject({ ledger: { planned: 2, scored: 2 }, comparisons: [{ difference: 0 }] });
  const request = { baseline: { runs: [short.id] }, candidate: { runs: [long.id] }, vary: ['budget.seconds'] };
  expect(await service.client.comparisons.runs(request)).toEqual(report);
  expect((await service.cli(['compare', ...sets, '--vary', 'budget', '--fail-on', 'not-proven'])).code).toBe(1);

  const board = await service.json(['leaderboard', '--task', task]);
  expect(board.tasks[0].groups.map(({ key }) => key).sort()).toEqual([short.key, long.key].sort());
  expect(board).toMatchObject({ runs: { valid: 2 }, excluded: [{ reason: 'regrade', count: 1 }] });
  const { stdout } = await service.cli(['leaderboard', '--setup', short.setup, long.setup]);
  expect(stdout).toMatch(/answer +functional +1\/1 +1\/1.*Budgets are not equal: budget.seconds is 600 or 900/s);

  for (const { id } of [short, long])
    expect(JSON.stringify(await service.client.trajectory(id))).toContain('touch answer');
});

test("an experiment's arms are compared with the runs that it has not made, and give no verdict until it ends", async () => {
  const task = await service.task({ checks: [fileCheck('answer')] }, { 'solution/solve.sh': 'touch answer' });
  const { experiments } = service.client;
  const arms = { idle: { agent: 'nothing' }, solved: { agent: 'solution' } };
  const spec = { name: 'halted', tasks: [task], repeats: 3, arms };
  const { id } = await experiments.submit(spec, { pilot: 2 });
  const stateOf = async () => (await experiments.get(id)).state;
  await until(async () => (await stateOf()) === 'paused');
  const command = ['compare', 'halted/idle', `${id}/solved`, '--vary', 'agent'];

  expect((await service.cli(command)).stderr).toContain('2 runs of the baseline: not ended yet');
  const soFar = await service.json([...command, '--allow-missing']);
  expect(soFar).toMatchObject({ final: false, ledger: { planned: 6, scored: 2, pending: 4 } });
  expect(soFar.warnings).toContainEqual(expect.stringContaining(`${id} has not ended`));

  await experiments.control(id, 'resume');
  await until(async () => (await stateOf()) === 'finished');
  const { arms: own, comparisons } = await experiments.report(id);
  // What an experiment still needs allows for the further look that extending it would be.
  const { needed: _needed, summary: _summary, ...figures } = comparisons[0];
  expect(await service.json(command)).toMatchObject({ final: true, arms: own, comparisons: [figures] });
  expect((await service.json(['leaderboard', '--experiment', 'halted'])).runs.valid).toBe(6);
});

test('a scripted matcher aligns two plans, and is told when its answer cannot be used', async () => {
  const task = await service.task();
  const [fine, coarse] = await Promise.all(
    [
      { store: [], api: ['store'] },
      { server: [], docs: [] },
    ].map(async (plan) => {
      const model = await service.model(cast({ planner: plans(plan) }));
      return (await service.run({ task, model: model.name, harness: 'orchestrated' })).id;
    }),
  );
  const submit = (candidate) =>
    call('submit_matches', { matches: [{ baseline: ['store', 'api'], candidate, reason: 'The back end.' }] });
  const matcher = await service.model(turns(submit(['backend']), submit(['server'])));

  expect((await service.cli(['compare', fine, coarse, '--plans'])).stderr).toContain('name a model');
  const { stdout } = await service.cli(['compare', fine, coarse, '--plans', '--model', matcher.name]);

  expect(stdout).toMatch(/store \(done\),.* 2 turns.* server \(done\).*\(none\) +docs \(done\)/s);
  expect(stdout).toContain('store + api and server: The back end.');
  expect(toolResults(matcher.requests[1])).toEqual([expect.stringContaining('has no subtask "backend"')]);

  const stubborn = await service.model(() => ({ text: 'They are alike.' }));
  const asked = service.client.comparisons.plans({ baseline: fine, candidate: coarse, model: stubborn.name });
  await expect(asked).rejects.toThrow('did not match the plans in 3 tries');
  expect(stubborn.requests).toHaveLength(3);
});
