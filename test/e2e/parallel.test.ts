import { describe, expect, test } from 'vitest';
import { briefOf, cast, handOver, plans, roleOf, sentTo } from '../support/cast.ts';
import { bash, fileCheck, finish, held, toolResults, turns, userMessages } from '../support/scripts.ts';
import { serviceForFile, until } from '../support/service.ts';

const service = serviceForFile({ PROCTOR_CONCURRENCY: '8' });
const harness = 'parallel';
const lines = { 'workspace/shared.txt': '1\n2\n3\n4\n5\n6\n7\n' };

describe.concurrent('a parallel run', () => {
  test("runs a wave at once in sandboxes of its own, and the next wave on the first's merged code", async () => {
    const [add, double] = [
      held(bash('ls; sed -i 1s/1/one/ shared.txt')),
      held(bash('ls; sed -i 7s/7/seven/ shared.txt')),
    ];
    const model = await service.model(
      cast({
        planner: plans({ add: [], double: [], both: ['add', 'double'] }),
        add: turns(bash(`echo 'add() { echo $(($1 + $2)); }' > add.sh`), add, handOver('Source add.sh.')),
        double: turns(bash(`echo 'double() { echo $(($1 * 2)); }' > double.sh`), double, handOver('Source double.sh.')),
        both: turns(bash('. ./add.sh; . ./double.sh; double $(add 1 20) > answer')),
      }),
    );
    const run = 'test "$(cat answer shared.txt | tr -d "\\n")" = 42one23456seven && ! test -e built';
    const task = await service.task(
      { smoke: 'touch built; test -f add.sh', checks: [{ id: 'answer', kind: 'command', run }] },
      lines,
    );
    const id = await service.submit({ task, model: model.name, harness, budget: { turns: 21 } });

    await until(() => add.wasAsked() && double.wasAsked());
    expect((await service.sandboxes(id)).names).toHaveLength(2);
    add.release();
    double.release();

    const { score, plan, sessions } = await service.ended(id);
    expect(score.percent).toBe(100);
    expect(plan.waves).toEqual([['add', 'double'], ['both']]);
    expect(sessions.slice(1).map(({ id, budget }) => `${id} ${budget.turns}`)).toEqual([
      'subtask-add 5',
      'subtask-double 5',
      'subtask-both 7',
      'integration 12',
    ]);
    expect(toolResults(sentTo(model, 'add')[2])[1]).toBe('add.sh\nshared.txt\n');
    expect(briefOf(model, 'both')).toMatch(/Source add\.sh.*Source double\.sh/s);
    expect(await service.events(id, 'smoke')).toMatchObject([{ passed: true }, { passed: true }]);
    expect((await service.sandboxes(id)).names).toEqual([]);
  });

  test('gives a merge conflict to a fix session, which is told what it is', async () => {
    const model = await service.model(
      cast({
        planner: plans({ left: [], right: [], later: ['left'] }),
        left: turns(bash('sed -i s/4/left/ shared.txt'), handOver('Went left.')),
        right: turns(bash('sed -i s/4/right/ shared.txt; touch extra')),
        fix: turns(bash('cat shared.txt; ls; echo both > shared.txt')),
        later: turns(bash('cat shared.txt')),
      }),
    );

    const run = await service.run({
      task: await service.task({}, lines),
      model: model.name,
      harness,
      budget: { turns: 20 },
    });

    expect(briefOf(model, 'fix')).toMatch(
      /- "shared.txt", changed by left and right: it holds conflict markers.*Went left\./s,
    );
    expect(toolResults(sentTo(model, 'fix')[1])).toEqual([
      '1\n2\n3\n<<<<<<< left\nleft\n||||||| before\n4\n=======\nright\n>>>>>>> right\n5\n6\n7\nextra\nshared.txt\n',
    ]);
    expect(toolResults(sentTo(model, 'later')[1])).toEqual(['both\n']);
    expect(run.sessions.find(({ kind }) => kind === 'fix').budget.turns).toBe(5);
  });

  test("gives a clean merge that fails the task's smoke command to a fix session, with its output", async () => {
    const model = await service.model(
      cast({
        planner: plans({ rename: [], use: [] }),
        rename: turns(bash('mv shared.txt renamed.txt')),
        use: turns(bash('echo "cat shared.txt" > main.sh')),
        fix: turns(bash('sed -i s/shared/renamed/ main.sh')),
      }),
    );
    const task = await service.task(
      { smoke: 'sh main.sh', checks: [{ id: 'runs', kind: 'command', run: 'sh main.sh' }] },
      lines,
    );

    const run = await service.run({ task, model: model.name, harness });

    expect(briefOf(model, 'fix')).toMatch(/\$ sh main.sh\ncat: shared.txt: No such file.*\[exit code 1\]/s);
    expect(briefOf(model, 'fix')).not.toContain('Merge conflicts');
    expect(run.score.percent).toBe(100);
  });

  test('whose provider fails one session still has the work of its wave graded, as a partial score', async () => {
    const refusal = held({ status: 404 });
    const waiting = held(bash('true'));
    const model = await service.model(
      cast({
        planner: plans({ a: [], b: [] }),
        a: turns(bash('touch a'), refusal),
        b: turns(bash('touch b'), waiting, () => bash('true')),
      }),
    );
    const id = await service.submit({
      task: await service.task({ checks: ['a', 'b'].map(fileCheck) }),
      model: model.name,
      harness,
    });
    await until(() => refusal.wasAsked() && waiting.wasAsked());

    refusal.release();
    await service.event(id, 'failed');
    waiting.release();

    expect(await service.ended(id)).toMatchObject({
      state: 'errored',
      poolable: false,
      score: { percent: null, partialPercent: 100 },
    });
    expect(model.requests.map(roleOf).sort()).toEqual(['a', 'a', 'b', 'b', 'planner']);
  });

  test('that is cancelled leaves none of its sandboxes', async () => {
    const sleeps = turns(bash('sleep 600', 600));
    const model = await service.model(cast({ planner: plans({ a: [], b: [] }), a: sleeps, b: sleeps }));
    const id = await service.submit({ model: model.name, harness });
    await service.event(id, 'tool_running', 2);

    expect((await service.cancel(id)).state).toBe('cancelled');
    expect((await service.sandboxes(id)).names).toEqual([]);
  });
});

describe.concurrent('controls', () => {
  test("a pause gives up the place only when every session's call in flight has finished", async () => {
    const quick = held(bash('touch a'));
    const model = await service.model(
      cast({ planner: plans({ a: [], b: [] }), a: turns(quick), b: turns(bash('sleep 3; touch b')) }),
    );
    const id = await service.submit({
      task: await service.task({ checks: ['a', 'b'].map(fileCheck) }),
      model: model.name,
      harness,
    });
    await Promise.all([until(quick.wasAsked), service.event(id, 'tool_running')]);

    await service.client.control(id, 'pause');
    quick.release();
    await service.event(id, 'released');

    const types = (await service.events(id)).map(({ type }) => type);
    expect(
      types
        .slice(types.indexOf('paused'))
        .filter((type) => type !== 'tool_running')
        .sort(),
    ).toEqual(['paused', 'released', 'reply', 'results']);
    expect(types.at(-1)).toBe('released');
    await service.client.control(id, 'resume');
    expect((await service.ended(id)).score.percent).toBe(100);
    expect(await service.events(id, 'waiting')).toEqual([]);
  });

  test('pause --after-task lets the wave and its rescue end and merge, and starts nothing more', async () => {
    const slow = held(bash('touch a'));
    const parts = { a: turns(slow, { text: 'Hm.' }, { text: 'Hm.' }), rescue: turns(bash('touch rescued')) };
    const model = await service.model(cast({ planner: plans({ a: [], b: [], c: ['a'] }), ...parts }));
    const id = await service.submit({ model: model.name, harness, rescue: true });
    await until(slow.wasAsked);

    expect(await service.json(['pause', id, '--after-task'])).toMatchObject({ state: 'running', pauseAfterTask: true });
    slow.release();
    await service.event(id, 'released');

    expect((await service.client.run(id)).state).toBe('paused');
    expect(new Set(model.requests.map(roleOf))).toEqual(new Set(['planner', 'a', 'b', 'rescue']));
    expect((await service.client.diff(id)).toString()).toContain('b/rescued');
    await service.client.control(id, 'resume');
    await service.ended(id);
    expect(model.requests.map(roleOf).slice(-2)).toEqual(['c', 'integration']);
  });

  test('an intervention reaches the subtask that it names, or else each running session, with the judge off', async () => {
    const [a, b] = [held(bash('true')), held(bash('true'))];
    const parts = {
      planner: plans({ a: [], b: [], done: [], c: ['a'] }),
      a: turns(a, bash('true')),
      b: turns(b),
      done: () => finish(),
    };
    const model = await service.model(cast(parts));
    const id = await service.submit({ model: model.name, harness, judge: false });
    await until(() => a.wasAsked() && b.wasAsked());
    await service.event(id, 'session_ended', 2);
    const intervene = (message: string, subtask?: string) =>
      service.client.control(id, 'intervene', { message, subtask });

    await intervene('To all.');
    await service.json(['intervene', id, 'To b.', '--subtask', 'b']);
    await intervene('To c.', 'c');
    await expect(intervene('Late.', 'done')).rejects.toThrow('subtask "done" has ended');
    await expect(intervene('Lost.', 'don')).rejects.toThrow('there is no subtask "don"; did you mean "done"?');
    a.release();
    b.release();

    expect(await service.ended(id)).toMatchObject({ assisted: ['operator'], poolable: false });
    const heard = ['a', 'b', 'c', 'integration'].map((role) => userMessages(sentTo(model, role).at(-1)).slice(1));
    expect(heard).toEqual([['To all.'], ['To all.', 'To b.'], ['To c.'], []]);
  });
});
