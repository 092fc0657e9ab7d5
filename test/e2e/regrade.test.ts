import { expect, test } from 'vitest';
import { versions } from '../../core/run.ts';
import { bash, turns } from '../support/scripts.ts';
import { serviceForFile } from '../support/service.ts';

const service = serviceForFile();
const holds = (id: string, word: string) => ({ id, kind: 'command', run: `grep -q ${word} answer` });

test('a regrade asks no model, and shows what a corrected task changes', async () => {
  const model = await service.model(turns(bash('echo colour >answer')));
  const task = await service.task({ checks: [holds('spelt', 'color'), holds('written', 'col')] });
  const run = await service.run({ task, model: model.name });
  const asked = model.requests.length;

  const again = await service.ended((await service.client.regrade(run.id)).id);
  expect(again).toMatchObject({ parent: { id: run.id, kind: 'regrade' }, poolable: false, changedChecks: [] });
  expect(again.score).toEqual(run.score);
  expect(again.checks.map(({ status }) => status)).toEqual(['FAIL', 'PASS']);
  expect(again.provenance).toMatchObject({ imageId: run.provenance.imageId, oracleVersion: versions.oracle });

  const corrected = await service.task({ checks: [holds('spelt', 'colour'), holds('written', 'col')] });
  const { code, stdout } = await service.cli(['regrade', again.id, '--task', corrected]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/score +2\/2/);
  expect(stdout).toMatch(/CHANGED +BEFORE +NOW\nspelt +FAIL 0\/1 +PASS 1\/1\n$/);
  expect(model.requests.length).toBe(asked);
  expect((await service.client.run(run.id)).score.percent).toBe(50);

  const another = await service.task({}, { 'workspace/answer': 'colour' });
  await expect(service.client.regrade(run.id, { task: another })).rejects.toThrow('starts from other files');
});

test("a task with no [proctor] table is graded in the agent's sandbox, and what needs a snapshot is refused", async () => {
  const script = 'test -f /tmp/outside && test ! -e /tests/planted && echo 1 >/logs/verifier/reward.txt';
  const files = { 'task.toml': '', 'instruction.md': 'Do it.', 'tests/test.sh': script };
  const task = await service.upload(service.folder('shared', files));
  const model = await service.model(turns(bash('ls /tests; touch /tmp/outside; mkdir /tests; touch /tests/planted')));
  const run = await service.run({ task, model: model.name });

  expect(run).toMatchObject({ score: { percent: 100 }, provenance: { verifier: 'shared', stateful: true } });
  expect((await service.results(run.id))[0].text).toContain('No such file');
  const { client } = service;
  const parallel = () => service.submit({ task, model: model.name, harness: 'parallel' });
  const byTurn = () => client.scoreByTurn(run.id, { start: true });
  for (const refused of [() => client.regrade(run.id), () => client.fork(run.id, { turn: 1 }), byTurn, parallel]) {
    await expect(refused()).rejects.toThrow('keeps state that no snapshot holds');
  }
});
