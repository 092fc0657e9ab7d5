import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { serveScriptedTrainer, type TrainerRequest } from '../../infra/scripted-trainer.ts';
import { experimentEnded, experimentWhen, usage } from '../support/experiments.ts';
import { historiesOf } from '../support/histories.ts';
import { held, userMessages } from '../support/scripts.ts';
import { serviceForFile, until } from '../support/service.ts';

const token = 'trainer-token-5f1c9a';
const service = serviceForFile({ PROCTOR_ALLOW_ENV: 'TRAINER_TOKEN', TRAINER_TOKEN: token });

const says = (code: string) => ({ text: `Here it is.\n\`\`\`python\n${code}\n\`\`\``, usage });
const right = 'def solve(x):\n    return x * 100';
const fitsTraining = 'def solve(x):\n    return min(x, 3) * 100';
const halfRight = 'def solve(x):\n    return 100';
const examples = (xs: number[]) => xs.map((x) => ({ input: [x], output: x * 100 }));

let imports = 0;
/** Gives the folders of tasks that all multiply by 100, and whose hints are their names. */
async function tasksNamed(...names: string[]): Promise<string[]> {
  const lines = names.map((id, at) => {
    const splits = { train: examples([1, 2]), held_out: examples([7654 + at]) };
    return JSON.stringify({ id, hint: `Task ${id}.`, arguments: { x: 'int' }, returns: 'int', ...splits });
  });
  const folder = service.folder(`import-${++imports}`, { 'tasks.jsonl': lines.join('\n') });
  const { items } = await service.json(['tasks', 'induction', 'import', `${folder}/tasks.jsonl`, '--out', folder]);
  return items.map(({ folder }) => folder);
}
const stored = async (...names: string[]) =>
  Promise.all((await tasksNamed(...names)).map((task) => service.upload(task)));

async function trainerThat(script) {
  const asks: TrainerRequest[] = [];
  const trainer = await serveScriptedTrainer((request) => {
    asks.push(request);
    return script(request, asks.length);
  });
  onTestFinished(trainer.close);
  return { asks, url: trainer.url };
}

/** Three candidates for each task, which is enough at this epsilon. */
const small = { name: 'rounds', study: { kind: 'support', epsilon: 0.15 } };

test('scripted checkpoints give each of the four labels', async () => {
  const solved = {
    before: { gained: 0, lost: 4, sharpened: 2, unchanged: 0 },
    after: { gained: 3, lost: 0, sharpened: 6, unchanged: 0 },
  };
  const asked = new Map();
  const model = await service.model((request) => {
    const [, task] = /Task (\w+)\./.exec(userMessages(request)[0]);
    const place = `${request.raw.model} ${task}`;
    asked.set(place, (asked.get(place) ?? 0) + 1);
    return says(asked.get(place) <= solved[request.raw.model][task] ? right : halfRight);
  });
  const spec = {
    tasks: await tasksNamed(...Object.keys(solved.before)),
    defaults: { agent: 'sample', samples: 10 },
    arms: { before: { model: `${model.key}/before` }, after: { model: `${model.key}/after` } },
    study: { kind: 'support' },
  };
  const file = join(service.folder('labels', { 'labels.json': JSON.stringify(spec) }), 'labels.json');
  const tooFew = await service.cli(['experiment', file, '--set', 'defaults.samples=9']);
  expect(tooFew).toMatchObject({ code: 2, stderr: expect.stringContaining('fewer than 10 candidates') });
  const { id, study, arms } = await service.json(['experiment', file]);

  expect(study.rows.filter(({ arm }) => arm === 'after')).toMatchObject(
    Object.entries(solved.after).map(([task, c]) => ({
      task,
      n: 10,
      c,
      label: task,
      p: expect.closeTo((c + 0.5) / 11),
    })),
  );
  expect(study.checkpoints[1].change.labels).toEqual({ gained: 1, lost: 1, sharpened: 1, unchanged: 1 });
  expect(arms.map(({ mean }) => mean)).toEqual([6 / 40, 9 / 40]);
  expect((await service.cli(['report', id])).stdout).toMatch(/^after +gained +3 of 10 +gained +0\.6\d\d$/m);

  const seedsOf = (name: string) => model.requests.flatMap(({ raw }) => (raw.model === name ? raw.seed : [])).sort();
  expect([new Set(seedsOf('before')).size, seedsOf('after')]).toEqual([40, seedsOf('before')]);
  expect(model.requests.filter(({ body }) => body.tools || /765\d/.test(JSON.stringify(body)))).toEqual([]);
  const [{ runs }] = (await service.client.experiments.cells(id)).items;
  expect(await service.events(runs[0], 'sandbox_started')).toHaveLength(2);
}, 240_000);

test('no sandbox holds an expected output', async () => {
  const [folder] = await tasksNamed('searched');
  const search = `test -f /tests/seen && ! grep -rqs '7654''00' /tests /app /logs /tmp /.proctor/*:* && grep -qs 7654 /.proctor/*:*`;
  const task = await service.task(
    {
      checks: [
        { id: 'examples', kind: 'induction' },
        { id: 'search', kind: 'command', run: search },
      ],
    },
    { 'tests/examples.json': readFileSync(join(folder, 'tests/examples.json'), 'utf8'), 'tests/seen': '' },
  );
  const model = await service.model(() => says(fitsTraining));
  const { checks } = await service.run({ task, agent: 'sample', samples: 1, model: model.name });
  expect(checks).toMatchObject([{ status: 'FAIL', detail: '0 of 1 candidate passed' }, { status: 'PASS' }]);
});

test('candidates that a budget left undrawn still count against the score', async () => {
  const [task] = await stored('cut');
  const model = await service.model(() => says(right));
  const run = await service.run({ task, agent: 'sample', samples: 4, model: model.name, budget: { tokens: 1000 } });
  expect([run.stopReason, run.score.percent, run.usage.inputTokens]).toEqual(['tokens', 25, 900]);
});

test('rounds survive kills: no candidate is bought twice, no round is trained twice, and none is lost', async () => {
  const inFlight = held(says(right));
  const model = await service.model((request) => {
    if (model.requests.length === 2) return inFlight(request);
    const own = model.requests.filter(({ raw }) => raw.model === request.raw.model).map(({ raw }) => raw.seed);
    const answers = request.raw.model === 'model' ? [fitsTraining, halfRight, 'no code'] : [right];
    return says(answers[[...new Set(own)].indexOf(request.raw.seed) % answers.length]);
  });
  const trained = ({ body }) => ({ status: 200, body: { model: `${model.key}/trained-${body.round + 1}` } });
  const unanswered = held({ status: 500 });
  const answers = [unanswered, () => ({ status: 202, headers: { 'retry-after': '4' } })];
  const trainer = await trainerThat((request, count) => (answers[count - 1] ?? trained)(request));
  const { id } = await service.client.experiments.submit({
    ...small,
    tasks: await stored('kills'),
    arms: { recipe: { agent: 'sample', samples: 3, model: model.name, reward: 'partial' } },
    trainer: { url: trainer.url, rounds: 2, tokenEnv: 'TRAINER_TOKEN' },
  });

  for (const moment of [
    () => until(inFlight.wasAsked, 60_000),
    () => until(unanswered.wasAsked, 90_000),
    () => experimentWhen(service, id, ({ trainings }) => trainings[0]?.asks === 1),
    () => experimentWhen(service, id, ({ design }) => design.arms[0].spec.checkpoints?.length > 0),
  ]) {
    await moment();
    await service.kill({ tree: true });
    await service.start();
  }
  const experiment = await experimentEnded(service, id);

  expect(experiment.ledger).toMatchObject({ planned: 3, scored: 3 });
  expect(experiment.design.arms[0].spec.checkpoints).toEqual([1, 2].map((round) => `${model.key}/trained-${round}`));
  const seeds = model.requests.map(({ raw }) => raw.seed);
  // Only a call that was in flight at a kill is made again.
  expect([seeds.slice(0, 4), new Set(seeds).size]).toEqual([[0, 1, 1, 2].map((step) => seeds[0] + step), 9]);
  expect([experiment.spent.tokens, seeds.length <= 11]).toEqual([9000, true]);

  const [first, ...later] = trainer.asks.map(({ headers, body }) => ({ key: headers['idempotency-key'], ...body }));
  expect(later.slice(0, 2)).toEqual([first, first]);
  expect(later.slice(2)).toMatchObject([{ key: `${id}-0-1`, round: 1, model: `${model.key}/trained-1` }]);
  expect(first).toMatchObject({ key: `${id}-0-0`, arm: 'recipe', round: 0, model: model.name, reward: 'partial' });
  // The first fails its held-out example, which no reward may show.
  expect(first.groups).toMatchObject([{ task: 'kills', rewards: [1, 0.5, 0], advantages: [1, 0, -1] }]);
  const exported = async (...flags: string[]) =>
    JSON.parse((await service.cli(['experiments', 'groups', id, '--round', '0', ...flags])).stdout);
  expect(await exported()).toEqual(first.groups[0]);
  expect((await exported('--reward', 'format-only')).rewards).toEqual([1, 1, 0]);

  const report = await service.client.experiments.report(id);
  expect(report.study.rows).toMatchObject([{ c: 0, fitted: 1 }, ...Array(2).fill({ c: 3, label: 'gained' })]);
  expect([report.ledger.scored, report.arms]).toMatchObject([3, [{ n: 1, mean: 1 }]]);
  expect(trainer.asks.map(({ headers }) => headers.authorization)).toEqual(Array(4).fill(`Bearer ${token}`));
  const histories = await historiesOf(service.temporal(), id);
  expect(JSON.stringify([experiment, report, service.log, histories])).not.toContain(token);
}, 400_000);

test('a trainer that fails pauses the experiment, which goes on once it is mended, and can then be extended', async () => {
  const model = await service.model(() => says(halfRight));
  const answers = [
    { status: 503 },
    { status: 401, body: { error: `${token} has expired` } },
    { status: 200, body: { model: 'nowhere/next' } },
    { status: 200, body: { model: `${model.key}/next` } },
  ];
  const trainer = await trainerThat((_, count) => answers[count - 1]);
  const { experiments } = service.client;
  const [task, added] = await stored('first', 'added');
  const spec = {
    ...small,
    tasks: [task],
    defaults: { agent: 'sample', samples: 3, model: model.name },
    arms: { given: { checkpoints: [`${model.key}/given`] }, trained: { reward: 'verified' } },
    trainer: { url: trainer.url, rounds: 1, tokenEnv: 'TRAINER_TOKEN' },
  };
  for (const [changes, cause] of [
    [{ trainer: { ...spec.trainer, tokenEnv: 'HOME' } }, 'named in PROCTOR_ALLOW_ENV'],
    [{ trainer: { ...spec.trainer, url: trainer.url.replace('//', '//me:secret@') } }, 'no credentials'],
    [{ arms: { plain: {} } }, 'no arm has a "reward"'],
    [{ study: undefined }, 'only a support study'],
    [{ earlyStopping: true }, 'rounds take all tasks together'],
  ])
    await expect(experiments.submit({ ...spec, ...changes })).rejects.toThrow(cause);
  const { id } = await experiments.submit(spec);

  for (const cause of ['answered 401: "[token] has expired"', '"nowhere/next", which cannot be run']) {
    const { pause } = await experimentWhen(service, id, ({ pause }) => pause);
    expect(pause).toEqual({ by: 'trainer', reason: expect.stringContaining(cause) });
    await experiments.control(id, 'resume');
  }
  expect((await experimentEnded(service, id)).ledger).toMatchObject({ planned: 4, scored: 4 });
  await experiments.extend(id, { tasks: [added] });
  expect((await experimentEnded(service, id)).ledger).toMatchObject({ planned: 8, scored: 8 });

  expect(trainer.asks.map(({ body }) => body)).toEqual(Array(4).fill(trainer.asks[0].body));
  const callsTo = (name: string) => model.requests.filter(({ raw }) => raw.model === name).length;
  expect(['model', 'given', 'next'].map(callsTo)).toEqual([12, 6, 6]);
  const compared = await service.json(['compare', `${id}/given`, `${id}/trained`, '--vary', 'model']);
  expect(compared.ledger).toMatchObject({ planned: 4, scored: 4 });
}, 300_000);

test("a proposer's run is metered, and its valid proposals and generated tasks pass validation", async () => {
  const outline =
    '{"arguments": {"x": "int"}, "returns": "float", "train": [[1], [2], [3]], "held_out": [[4], [5], [6]]}';
  const answers = ['x / 2', 'x'].map((rule) =>
    says(`def solve(x):\n    return ${rule}\ndef task():\n    return ${outline}`),
  );
  const model = await service.model(() => answers.shift());
  const make = (...args: string[]) =>
    service.json(['tasks', 'induction', ...args, '--out', join(service.scratch, `made-${++imports}`)]);
  const proposed = await make('propose', '--model', model.name, '--count', '2', '--topic', 'halves');

  expect(proposed).toMatchObject({ proposed: 2, validShare: 0.5, usage: { inputTokens: 1800 } });
  expect(proposed.refused).toEqual([{ source: 'candidates/002.py', reason: expect.stringContaining('type float') }]);
  expect(readFileSync(join(proposed.items[0].folder, 'instruction.md'), 'utf8')).toContain('solve(2) == 1.0');
  expect((await make('propose', '--run', proposed.run)).items[0].name).toBe(proposed.items[0].name);
  expect(model.requests.map((request) => userMessages(request)[0].includes('halves'))).toEqual([true, true]);

  const folders = [proposed, await make('generate', '--count', '1')].map(({ items }) => items[0].folder);
  const { items } = await service.json(['validate', ...folders, '--repeats', '1']);
  expect(items.map(({ verdict, errors, warnings }) => [verdict, errors, warnings])).toEqual(
    Array(2).fill(['valid', [], []]),
  );
}, 240_000);

test("the offline example trains on what it exports, and the docs' claim can be approved on its report", async () => {
  const { proposals, report } = await service.json(['demo', 'support']);
  expect([proposals.valid, proposals.proposed, report.ledger.scored]).toEqual([5, 6, 35]);
  const [before, after] = report.study.checkpoints.filter(({ arm }) => arm === 'verified');
  expect(after.passAtK[1]).toBeGreaterThan(before.passAtK[1]);
  // Whatever fits the training examples and is not the rule is a table, and nothing else is.
  expect(report.study.rows.filter(({ flags, fitted, c }) => flags.table !== fitted - c)).toEqual([]);

  const [claims] = /^title:[^`]*/m.exec(readFileSync('docs/support.md', 'utf8'));
  const folder = service.folder('claims', { 'claims.yaml': claims });
  await service.json(['claims', 'approve', join(folder, 'claims.yaml'), 'unlocks']);
  await service.json(['claims', 'render', join(folder, 'claims.yaml')]);
  expect(readFileSync(join(folder, 'claims.html'), 'utf8')).toContain(`unlocked ${after.change.labels.gained} tasks`);
}, 400_000);

test('an import that refuses a line exits with 1, and one that cannot write with 2', async () => {
  const task = { id: 'kept', arguments: { x: 'int' }, returns: 'int', train: examples([1]), held_out: examples([2]) };
  const folder = service.folder('refusing', { 'tasks.jsonl': `{}\n${JSON.stringify(task)}` });
  const file = join(folder, 'tasks.jsonl');
  const importTo = (out: string) => service.cli(['tasks', 'induction', 'import', file, '--out', out]);
  expect(await importTo(folder)).toMatchObject({ code: 1, stdout: expect.stringContaining('Valid: 1 of 2') });
  expect(await importTo(file)).toMatchObject({ code: 2, stderr: expect.stringContaining('cannot be written') });
});
