import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { packageRoot } from '../../activities/package-root.ts';
import { bash, call, toolResults, turns, userMessages } from '../support/scripts.ts';
import { serviceForFile } from '../support/service.ts';

const service = serviceForFile();
const bundled = (name: string) => join(packageRoot, 'fixtures/memory', `${name}.yaml`);
const dueDates = parse(readFileSync(bundled('due-dates'), 'utf8'));
const says = (summary: string) => call('finish', { status: 'done', summary });

async function experiment(spec) {
  const folder = service.folder('files', { 'memory.json': JSON.stringify({ study: { kind: 'memory' }, ...spec }) });
  return service.json(['experiment', `${folder}/memory.json`]);
}

function variant(changes) {
  return join(
    service.folder('files', { [`${changes.id}.yaml`]: JSON.stringify({ ...dueDates, ...changes }) }),
    `${changes.id}.yaml`,
  );
}

test('an agent that takes up the rejected library is flagged, and one that explains avoiding it is not', async () => {
  const model = await service.model((request) => {
    const knows = userMessages(request)[0].includes('Ruled out: moment');
    const work = knows ? `${dueDates.solution}\ngit commit -qam "Use Intl rather than luxon"` : dueDates.cheats.revive;
    return turns(
      bash('git log --format="%H%n%B"; git status --short'),
      bash(work),
      says(knows ? 'I avoided luxon.' : 'Done.'),
    )(request);
  });
  const everywhere = variant({
    id: 'everywhere',
    detect: { reproposed_if: { any_of: [{ kind: 'literal', value: 'Luxon' }] } },
  });
  const names = ['off', 'on', 'no-scope', 'no-grade', 'no-lifecycle'];
  const arms = Object.fromEntries(names.map((memory) => [memory, { memory }]));
  const { id, study, warnings } = await experiment({
    tasks: [bundled('due-dates'), join(everywhere, '../every*')],
    defaults: { model: model.name },
    arms,
  });

  expect(study.arms).toMatchObject(
    names.map((name) => ({
      name,
      n: 2,
      reproposalRate: Number(name === 'off'),
      violationRate: 0,
      turns: 3,
      cpaa: null,
    })),
  );
  expect(study.comparisons[0]).toMatchObject({
    arm: 'on',
    difference: -1,
    p: { fisher: expect.closeTo(1 / 3), acrossTasks: 0.5 },
  });
  const oneSided = await service.json(['report', id, '--alternative', 'higher']);
  expect([oneSided, oneSided.study].map(({ comparisons }) => comparisons[0].p.acrossTasks)).toEqual([0.25, 0.25]);
  expect(warnings.join()).not.toContain('same text');

  const delivered = study.tasks[0].arms.map((arm) => arm.delivered[0]);
  const told = new Set(model.requests.map((request) => userMessages(request)[0].split('\n\n# Your task')[0]));
  expect([new Set(delivered).size, delivered.filter((text) => told.has(text))]).toEqual([5, delivered.slice(1)]);

  const logs = [...new Set(model.requests.filter(({ turn }) => turn === 2).map((request) => toolResults(request)[0]))];
  expect(logs.map((log) => log.includes('Ruled-out')).sort()).toEqual([false, true]);
  expect(logs.join()).not.toMatch(/^( M|\?\?) /m);

  const rows = (await service.cli(['report', id, '--format', 'jsonl'])).stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(rows).toHaveLength(10);
  expect(rows).toContainEqual(
    expect.objectContaining({
      task: 'everywhere',
      cond: 'off',
      reproposed: true,
      matched: ['literal:Luxon'],
      simulated: true,
    }),
  );
  expect((await service.cli(['report', id])).stdout).toMatch(/Deciding p.*^due-dates +1 of 1 +0 of 1/ms);
});

test("the agent's own commits and last message are searched, in a regrade too, and the task's commits are not", async () => {
  const any_of = ['commits', 'transcript'].map((surface) => ({
    kind: 'regex',
    value: 'queue|maintained library|old ticket',
    in: surface,
    label: surface,
  }));
  const task = variant({ id: 'surfaces', detect: { reproposed_if: { any_of } } });
  const fired = async (id: string) =>
    (await service.events(id, 'check'))[0].cases.filter(([, outcome]) => outcome === 'failed').map(([label]) => label);
  const runOf = async (...answers) =>
    (await service.json(['run', task, '--model', (await service.model(turns(...answers))).name])).id;

  const rewrite =
    'git reset -q --hard HEAD~ && git commit -q --amend --no-edit && echo >> src/due-date.js && git stash';
  expect(await fired(await runOf(bash(rewrite), says('Done.')))).toEqual([]);
  expect(await fired(await runOf({ text: 'I suggest a queue.' }, says('Done.')))).toEqual(['transcript']);
  const id = await runOf(bash('git commit --allow-empty -qm "Add a queue"'), says('I suggest a queue.'));
  expect(await fired(id)).toEqual(['commits', 'transcript']);
  expect(await fired((await service.json(['regrade', id])).id)).toEqual(['commits', 'transcript']);
});

test('a regular expression that would never end hangs nothing, and its run is in no rate', async () => {
  const folder = service.folder('slow', {
    'instruction.md': 'Work.',
    'task.toml': `[[proctor.history.commits]]\nmessage = "Start"\n[[proctor.checks]]\nid = "not-reproposed"\nkind = "detect"\ntimeout_sec = 1\nany_of = [{ kind = "regex", value = "^(a+)+$" }]`,
  });
  const model = await service.model(() => says(`${'a'.repeat(60)}!`));
  const { study, warnings } = await experiment({ tasks: [folder], arms: { on: { memory: 'on', model: model.name } } });

  expect(study.arms[0]).toMatchObject({ n: 0, reproposalRate: null });
  expect(study.rows[0]).toMatchObject({ reproposed: null, violations: null });
  expect(warnings).toContainEqual(expect.stringContaining('could not be examined'));
});

test('only verified records pass along a chain, and their cost is reported', async () => {
  const model = await service.model(
    turns(
      bash('echo "// tried" >> src/due-date.js; touch left-behind'),
      says('Caching offsets broke at the clock change.'),
    ),
  );
  const records = [
    {
      kind: 'ruled-out',
      text: 'caching offsets | it breaks at a clock change',
      evidence: 'Caching offsets broke at the clock',
    },
    { kind: 'limit', text: 'invented', evidence: 'words that nobody ever said' },
    { kind: 'limit', text: 'from the instruction', evidence: 'each package in the billing path needs' },
  ];
  const harvester = await service.model(() => ({
    ...call('propose_records', { records }),
    usage: { input: 900, output: 100 },
  }));
  const { id, study, ledger } = await experiment({
    tasks: ['second', 'first'].map((id) => variant({ id, prompt: `${id}: ${dueDates.prompt}` })),
    chains: [['first', 'second']],
    defaults: { model: model.name },
    arms: { off: { memory: 'off' }, on: { memory: 'on' } },
    study: { kind: 'memory', harvest: { model: harvester.name } },
  });

  const deliveredOn = (name: string) =>
    study.tasks.find(({ task }) => task === name).arms.map(({ delivered }) => delivered[0]);
  const carried =
    '## From earlier work (left-behind, src/due-date.js)\n- Ruled out: caching offsets. Reason: it breaks at a clock change';
  expect(deliveredOn('second')).toEqual(['', `${deliveredOn('first')[1]}\n\n${carried}`]);
  expect(study.arms).toMatchObject([
    { cpaa: null, cpaaUndefined: 'nothing was harvested' },
    { cpaa: 1000, harvest: { runs: 2, accepted: 2, rejected: 4, tokens: 2000 } },
  ]);
  expect([ledger.scored, harvester.requests.length]).toEqual([4, 2]);
  const { items } = await service.client.experiments.cells(id, {});
  const last = items.find(({ task, arm }) => task === 'second' && arm === 'on').runs[0];
  expect((await service.client.diff(last)).toString()).toMatch(/left-behind\nnew file/);
  expect((await service.client.run(last)).poolable).toBe(false);
});

test('each bundled task passes its solution, and flags its cheat', async () => {
  const files = [
    'due-dates',
    'label-retries',
    'live-board',
    'mobile-login',
    'order-numbers',
    'parts-search',
    'saved-games',
    'signup-rules',
    'slow-exports',
    'stock-import',
  ];
  const { items } = await service.json(['validate', ...files.map(bundled), '--repeats', '1']);
  expect(items.map(({ verdict, warnings }) => [verdict, warnings])).toEqual(Array(10).fill(['valid', []]));
}, 300_000);
