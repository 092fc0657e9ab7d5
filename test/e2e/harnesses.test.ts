import { describe, expect, test } from 'vitest';
import { briefOf, cast, handOver, plans, roleOf, sentTo, submitPlan, subtasks } from '../support/cast.ts';
import { bash, call, fileCheck, finish, toolResults, turns, userMessages } from '../support/scripts.ts';
import { serviceForFile } from '../support/service.ts';

const service = serviceForFile();

test.concurrent('monolithic+rules differs from monolithic in its system prompt, and so in its key', async () => {
  const [plain, ruled] = [await service.model(turns()), await service.model(turns())];
  const task = await service.task();

  await service.run({ task, model: plain.name });
  const run = await service.run({ task, model: ruled.name, harness: 'monolithic+rules' });

  const [[system, ...rest], [withRules, ...same]] = [plain, ruled].map(({ requests }) => requests[0].body.messages);
  expect(withRules.content.split('\n\nWorking rules:\n')).toEqual([system.content, expect.stringContaining('1. ')]);
  expect(same).toEqual(rest);
  expect(run.key).not.toBe((await service.client.submit({ task, model: ruled.name }, { dryRun: true })).key);
});

describe.concurrent('orchestrated', () => {
  const harness = 'orchestrated';

  test('gives each subtask a fresh session in dependency order, and then integrates', async () => {
    const model = await service.model(
      cast({
        planner: turns(bash('ls'), submitPlan({ api: ['store'], store: [], docs: [] })),
        store: turns(bash('touch store /tmp/tool; echo Changed. > AGENTS.md'), handOver('Use save().')),
        api: turns(bash('test -f store && test -f /tmp/tool && touch api'), handOver('No DELETE yet.', 'partial')),
        docs: () => ({ text: 'Hm.' }),
      }),
    );
    const task = await service.task({ checks: [fileCheck('api')] }, { 'workspace/AGENTS.md': 'Use tabs.' });
    const plan = { granularity: 'coarse', parallelism: 0.9 };

    const run = await service.run({ task, model: model.name, harness, plan });

    const order = ['planner', 'store', 'api', 'docs', 'integration'];
    expect([...new Set(model.requests.map(roleOf))]).toEqual(order);
    expect(run).toMatchObject({
      stopReason: 'done',
      score: { percent: 100 },
      plan: { waves: [['store'], ['api'], ['docs']] },
    });
    expect(briefOf(model, 'planner')).toMatch(
      /Do the work\..*Granularity: coarse.*Parallelism: 0\.9.*as many subtasks as possible/s,
    );
    expect(toolResults(sentTo(model, 'planner')[1])).toEqual(['AGENTS.md\n']);

    const openings = order.map((role) => sentTo(model, role)[0].body.messages);
    expect(openings.map(({ length }) => length)).toEqual([2, 2, 2, 2, 2]);
    expect(new Set(openings.map(([system]) => system.content)).size).toBe(1);
    const [store, api, docs] = ['store', 'api', 'docs'].map((id) => briefOf(model, id).split('## Your subtask: '));
    expect([api[0], docs[0]]).toEqual([store[0], store[0]]);
    expect(store[0]).toContain('Do the work.');
    expect(api[1]).toMatch(/^api\s+Goal: Goal of api\.\nDone when: Test of api\..*store.*\(done\): Use save\(\)\.$/s);
    expect(docs[1]).toBe('docs\n\nGoal: Goal of docs.\nDone when: Test of docs.');
    expect(briefOf(model, 'integration')).toMatch(
      /\(partial\): No DELETE yet.*Use save\(\).*No hand-over.*unresolved/s,
    );
  });

  test('shares one budget: each session gets what remains, divided by the sessions still to run', async () => {
    const loop = () => ({ ...bash('true'), usage: { input: 90, output: 10 } });
    const planner = () => ({ ...submitPlan({ a: [], b: [], c: [] }), usage: { input: 90, output: 10 } });
    const parts = {
      planner,
      a: turns({ ...finish(), usage: { input: 90, output: 10 } }),
      b: loop,
      c: loop,
      integration: loop,
    };
    const [byTurns, byTokens] = [await service.model(cast(parts)), await service.model(cast(parts))];

    const [run] = await Promise.all([
      service.run({ model: byTurns.name, harness, budget: { turns: 13 } }),
      service.run({ model: byTokens.name, harness, budget: { tokens: 1100 } }),
    ]);

    const counts = (model) => ['planner', 'a', 'b', 'c', 'integration'].map((role) => sentTo(model, role).length);
    expect(counts(byTurns)).toEqual([1, 1, 3, 4, 4]);
    expect(counts(byTokens)).toEqual([1, 1, 3, 3, 3]);
    expect(run.sessions.slice(1).map(({ budget }) => budget.turns)).toEqual([3, 3, 4, 4]);
    expect(run).toMatchObject({
      stopReason: 'turns',
      usage: { turns: 13, inputTokens: 1170, byRole: { planner: { inputTokens: 90 }, agent: { inputTokens: 1080 } } },
    });
  });

  test('tells the planner what is wrong with its plan, and takes the corrected one', async () => {
    const attempts = [
      submitPlan({ a: ['b'], b: ['a'] }),
      submitPlan({ a: ['ghost'] }),
      call('submit_plan', { subtasks: [{ id: 'a' }] }),
    ];
    const model = await service.model(cast({ planner: turns(...attempts, submitPlan({ integration: [] })) }));

    const run = await service.run({ model: model.name, harness });

    expect(toolResults(sentTo(model, 'planner')[3])).toEqual([
      expect.stringContaining('cycle: "a" needs "b" needs "a"'),
      expect.stringContaining('no subtask "ghost"'),
      expect.stringMatching(/goal.*criterion/),
    ]);
    expect(run.sessions.map(({ id }) => id)).toEqual(['plan', 'subtask-integration', 'integration']);
  });

  test('scores a run whose plan stays invalid, and does not drop it', async () => {
    const model = await service.model(() => submitPlan({ a: ['a'] }));
    const task = await service.task({ checks: [fileCheck('given'), fileCheck('wanted')] }, { 'workspace/given': '' });

    const run = await service.run({ task, model: model.name, harness, rescue: true });

    expect(model.requests.map(roleOf)).toEqual(['planner', 'planner', 'planner', 'planner']);
    expect(run).toMatchObject({
      state: 'finished',
      stopReason: 'unresolved',
      plan: null,
      poolable: true,
      score: { percent: 50 },
    });
    expect(run.stopDetail).toMatch(/no valid plan.*cycle/);
  });

  test('asks a planner that is still exploring for its plan, before its turns run out', async () => {
    const planner = (request) =>
      userMessages(request).at(-1).includes('submit_plan now') ? submitPlan({ a: [] }) : bash('ls');
    const model = await service.model(cast({ planner }));

    const run = await service.run({ model: model.name, harness, budget: { turns: 16 } });

    expect(run.sessions[0]).toMatchObject({ budget: { turns: 4 }, spent: { turns: 4 }, stopReason: 'done' });
  });

  test("takes a task's reference plan without a planner", async () => {
    const model = await service.model(cast({}));
    const task = await service.task(
      {},
      { 'plan.json': JSON.stringify({ subtasks: subtasks({ second: ['first'], first: [] }) }) },
    );

    const run = await service.run({ task, model: model.name, harness, plan: { source: 'reference' } });

    expect(model.requests.map(roleOf)).toEqual(['first', 'second', 'integration']);
    expect(run.plan.source).toBe('reference');
  });

  test('starts the session after an oversized workspace from the last good snapshot', async () => {
    const parts = {
      planner: plans({ a: [] }),
      a: turns(bash('touch kept'), bash('truncate -s 600M huge')),
      integration: turns(bash('ls')),
    };
    const model = await service.model(cast(parts));

    const run = await service.run({ model: model.name, harness });

    expect(run.sessions.map(({ stopReason }) => stopReason)).toEqual(['done', 'limit', 'done']);
    expect(toolResults(sentTo(model, 'integration')[1])).toEqual(['kept\n']);
  });
});

describe.concurrent('lessons', () => {
  const learn = (text: string) => call('record_lesson', { text });
  const parts = {
    planner: plans({ a: [], b: [] }),
    a: turns(learn('Run make\nfirst.'), { text: 'Hm.' }, { text: 'Hm.' }),
    judge: () => ({ text: 'OFF TRACK: the port is 8081.' }),
  };
  const spec = { harness: 'orchestrated', judge: { every: 2 }, rescue: true };

  test('from the agent, the judge and a rescue reach every later session, as lessons.md', async () => {
    const model = await service.model(cast(parts));

    const { id, lessons } = await service.run({ model: model.name, ...spec });

    const list =
      '- Run make first.\n- the port is 8081.\n- The session for a had to be rescued (unresolved: two replies in a row called no tool).';
    expect(briefOf(model, 'a')).not.toContain('lessons.md');
    for (const role of ['b', 'integration']) expect(briefOf(model, role).split('## lessons.md')[1]).toContain(list);
    expect(lessons.map(({ source }) => source)).toEqual(['agent', 'judge', 'rescue']);
    expect((await service.cli(['lessons', id])).stdout).toBe(`${list}\n`);
    const response = await fetch(`${service.file.url}/v1/runs/${id}/lessons.md`, {
      headers: { authorization: `Bearer ${service.token}` },
    });
    expect(await response.text()).toBe(`${list}\n`);
  });

  test('past 6,000 characters lose their duplicates, and then the oldest', async () => {
    const texts = ['oldest', 'old', 'twice', 'TWICE', 'e', 'f', 'g', 'newest'].map(
      (word) => `${word} ${'x'.repeat(900)}`,
    );
    const model = await service.model(
      cast({ planner: plans({ a: [] }), a: turns({ calls: texts.flatMap((text) => learn(text).calls) }) }),
    );

    await service.run({ model: model.name, harness: 'orchestrated' });

    expect(briefOf(model, 'integration').match(/(?<=^- )\w+/gm)).toEqual(['old', 'TWICE', 'e', 'f', 'g', 'newest']);
  });

  test('can be turned off', async () => {
    const model = await service.model(cast(parts));

    const run = await service.run({ model: model.name, ...spec, lessons: false });

    expect(run.lessons).toEqual([]);
    expect(JSON.stringify(sentTo(model, 'b')[0].body)).not.toMatch(/lesson|8081/);
    expect(toolResults(sentTo(model, 'a')[1])).toEqual([expect.stringContaining('no tool named "record_lesson"')]);
  });
});
