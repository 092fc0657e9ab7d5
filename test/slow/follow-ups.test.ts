import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { experimentEnded, usage } from '../support/experiments.ts';
import { claim, does, reports, smallFinding } from '../support/findings.ts';
import { bash, finish, held, turns } from '../support/scripts.ts';
import { serviceForFile, TestService, until } from '../support/service.ts';

const service = serviceForFile();
const mends = does('echo mended > state');
const isMended = claim('It says mended.', ['state'], 'grep -q mended state');
let task: string;
beforeAll(async () => {
  task = await smallFinding(service);
});

async function begin(reviewerScript, { study = {}, ...more } = {}) {
  const fixer = await service.model(async (request) => ({ ...(await mends(request)), usage }));
  const reviewer = await service.model(reviewerScript);
  const { id } = await service.client.experiments.submit({
    ...{ name: 'follow-ups', tasks: [task], arms: { fixer: { model: fixer.name } } },
    study: { kind: 'fixes', reviewer: reviewer.name, ...study },
    ...more,
  });
  return { id, fixer, reviewer };
}

async function outcome(id: string) {
  await experimentEnded(service, id, 200_000);
  const { experiments } = service.client;
  const [report, { items }] = [await experiments.report(id), await experiments.cells(id)];
  return { report, cell: items[0], attempt: report.study.attempts[0] };
}

test('a kill during a review loses nothing, and buys no turn twice', async () => {
  const second = held(bash('cat state'));
  const { id, fixer, reviewer } = await begin(turns(isMended, second));
  await until(second.wasAsked, 120_000);
  expect((await service.client.experiments.report(id)).ledger).toMatchObject({ pending: 1, scored: 0 });
  await service.kill({ tree: true });
  second.release();
  await service.start();

  const { cell, attempt } = await outcome(id);
  expect(attempt).toMatchObject({ closed: true, intact: true, clean: false, review: { claimed: 1, held: 1 } });
  expect([cell.runs.length, cell.followUps.length, fixer.requests.length]).toEqual([1, 1, 1]);
  expect(reviewer.requests.map(({ turn }) => turn)).toEqual([1, 2, 2, 3]);
  expect((await service.results(attempt.review.run))[1].text).toContain('mended');
});

test('a reviewer that fails until its retries are spent gives null, and `retry` goes on from its work', async () => {
  let isDown = true;
  const fails = { status: 500, headers: { 'retry-after': '0' } };
  const { id, fixer, reviewer } = await begin(
    turns(isMended, () => (isDown ? fails : finish())),
    { retries: 1 },
  );
  const failed = await outcome(id);
  expect(failed.attempt).toMatchObject({ closed: true, intact: true, clean: null });
  expect(failed.cell).toMatchObject({ standing: 'scored', followUps: [expect.anything(), expect.anything()] });
  expect(failed.report.study.ranking[0]).toMatchObject({ n: 0, fixed: null, unreviewed: 1 });
  expect(failed.report.warnings.join()).toContain('1 review gave no verdict');

  isDown = false;
  const report = await service.json(['experiments', 'retry', id, '--wait']);
  expect(report.study.attempts[0]).toMatchObject({ clean: false, review: { held: 1, problem: null } });
  expect([fixer.requests.length, reviewer.requests.filter(({ turn }) => turn === 1).length]).toEqual([1, 1]);
  await expect(service.client.experiments.retry(id)).rejects.toThrow('no run that infrastructure ended');
});

test('a review that runs out of its budget is null, and never clean', async () => {
  const { id } = await begin(() => bash('true'), { study: { reviewBudget: { turns: 2 } } });
  expect((await outcome(id)).attempt).toMatchObject({
    clean: null,
    review: { problem: expect.stringContaining('turns') },
  });
});

test("a cap stops a review, which goes on once it is raised and is no part of its arm's cost", async () => {
  const { id, fixer, reviewer } = await begin(({ turn }) => ({ ...(turn < 4 ? bash('true') : finish()), usage }), {
    budget: { tokens: 2500 },
  });
  const stopped = await outcome(id);
  expect([stopped.report.ledger.cancelled, stopped.attempt, reviewer.requests.length]).toEqual([1, undefined, 2]);

  await service.client.experiments.extend(id, { budget: { tokens: 50_000 } });
  const { report, attempt } = await outcome(id);
  expect([attempt.clean, report.arms[0].tokens, fixer.requests.length]).toEqual([true, 1000, 1]);
  expect(reviewer.requests.map(({ turn }) => turn)).toEqual([1, 2, 3, 4]);
  expect((await service.client.experiments.get(id)).spent.tokens).toBe(5000);
});

test('a follow-up stays off the leaderboard and out of comparisons, and can be exported and imported', async () => {
  const arms = { fixer: { model: (await service.model(mends)).name }, idle: { agent: 'nothing' } };
  const { id, reviewer } = await begin(() => reports(isMended), { arms });
  const { report } = await outcome(id);
  const [fixed, idle] = ['fixer', 'idle'].map((name) => report.study.attempts.find(({ arm }) => arm === name));
  expect([idle.clean, idle.review, reviewer.requests.length]).toEqual([true, null, 1]);

  const board = await service.json(['leaderboard', '--experiment', id]);
  expect(board.runs.valid).toBe(2);
  expect(JSON.stringify(board)).not.toContain(reviewer.key);
  const comparison = await service.json(['compare', `${id}/idle`, `${id}/fixer`, '--vary', 'agent', '--vary', 'model']);
  expect(comparison.ledger).toMatchObject({ planned: 2, scored: 2 });

  const out = join(service.scratch, 'results');
  await service.json(['export', '--experiment', id, '--out', out]);
  const abroad = await TestService.start();
  try {
    const review = fixed.review.run;
    await abroad.json(['import', join(out, review)]);
    expect(await abroad.client.run(review)).toMatchObject({ parent: { id: fixed.run }, poolable: false });
    expect((await abroad.events(review, 'check'))[0].claims).toMatchObject([{ outcome: 'held' }]);
    expect((await abroad.cli(['diff', review])).stdout).toContain('+mended');
  } finally {
    await abroad.dispose();
  }
}, 400_000);
