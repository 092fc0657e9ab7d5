import { describe, expect, test } from 'vitest';
import { cast, plans, roleOf, sentTo } from '../support/cast.ts';
import { bash, fileCheck, finish, held, linesCheck, toolResults, turns, userMessages } from '../support/scripts.ts';
import { serviceForFile, until } from '../support/service.ts';

const service = serviceForFile();
const usage = { input: 90, output: 10 };

/** Goes wrong at its third turn, unless it has had the hint. */
const wavering = (request) => {
  const line = request.turn === 3 && !userMessages(request).includes('Write 3.') ? 'wrong' : request.turn;
  return { ...(request.turn <= 4 ? bash(`echo ${line} >> lines.txt`) : finish()), usage };
};

describe.concurrent('a fork', () => {
  test('goes on from the conversation and the files after a turn, with a hint, and pays for none before', async () => {
    const model = await service.model(wavering);
    const parent = await service.run({ task: await service.task({ checks: [linesCheck(4)] }), model: model.name });

    const fork = await service.json(['fork', parent.id, '--turn', '2', '--message', 'Write 3.']);

    const [original, forked] = [model.requests.slice(0, 5), model.requests.slice(5)];
    expect(forked.map(({ turn }) => turn)).toEqual([3, 4, 5]);
    expect(forked[0].body.messages).toEqual([...original[2].body.messages, { role: 'user', content: 'Write 3.' }]);
    expect([parent.score.percent, fork.score.percent]).toEqual([0, 100]);
    expect(fork).toMatchObject({
      parent: { id: parent.id, kind: 'fork', turn: 2 },
      poolable: false,
      usage: { turns: 3, inputTokens: 270 },
      spent: { turns: 5, tokens: 500 },
    });
    expect([fork.key, fork.setup].filter((hash) => [parent.key, parent.setup].includes(hash))).toEqual([]);
    expect(await service.client.run(parent.id)).toEqual(parent);

    const second = await service.ended((await service.client.fork(fork.id, { turn: 3 })).id);
    expect(userMessages(model.requests.at(-1))).toEqual(['Do the work.', 'Write 3.']);
    expect(second).toMatchObject({ usage: { turns: 2 }, score: { percent: 100 } });
  });

  test("may go on with another model, under what is left of its parent's budget", async () => {
    const thinking = {
      role: 'assistant',
      reasoning_content: 'private',
      tool_calls: [{ id: 'a', type: 'function', function: { name: 'bash', arguments: '{"command":"touch first"}' } }],
    };
    const raw = { status: 200, body: { choices: [{ message: thinking, finish_reason: 'tool_calls' }] } };
    const [first, other] = [
      await service.model(turns(raw, bash('touch second'))),
      await service.model(() => bash('ls')),
    ];
    const parent = await service.run({ model: first.name, budget: { turns: 3 } });

    const fork = await service.json(['fork', parent.id, '--turn', '1', '--model', other.name]);

    expect(JSON.stringify(first.requests[1].body)).toContain('private');
    expect(JSON.stringify(other.requests[0].body)).not.toContain('private');
    expect(toolResults(other.requests[1])[1]).toMatch(/\nfirst\n$/);
    expect(other.requests).toHaveLength(2);
    expect(fork).toMatchObject({ stopReason: 'turns', spec: { model: other.name, judge: { model: first.name } } });
    await expect(service.client.fork(parent.id, { turn: 4 })).rejects.toThrow('has 3 complete turns');
    await expect(service.client.fork(parent.id, { turn: 3, message: 'More.' })).rejects.toThrow('no turn could read');
  });

  test('of a live parallel run takes up each session of the wave where it stood', async () => {
    const [afterB, stuck] = [held(bash('touch a2')), held(finish())];
    const parts = {
      planner: plans({ a: [], b: [] }),
      a: turns(bash('touch a1'), afterB),
      b: turns(bash('touch b1'), stuck),
    };
    const model = await service.model(cast(parts));
    const task = await service.task({ checks: ['a1', 'a2', 'b1'].map(fileCheck) });
    const id = await service.submit({ task, model: model.name, harness: 'parallel' });
    await until(() => afterB.wasAsked() && stuck.wasAsked());
    afterB.release();
    await service.event(id, 'session_ended', 2);
    const other = await service.model(cast({}));

    const fork = await service.ended((await service.client.fork(id, { turn: 3, model: other.name })).id);

    expect(other.requests.map((request) => `${roleOf(request)} ${request.turn}`).sort()).toEqual([
      'a 2',
      'b 2',
      'integration 1',
    ]);
    expect(sentTo(other, 'b')[0].body.messages).toEqual(sentTo(model, 'b')[1].body.messages);
    expect(fork.checks.map(({ status }) => status)).toEqual(['PASS', 'FAIL', 'PASS']);
    await service.cancel(id);
  });

  test('needs a conversation', async () => {
    const { id } = await service.run({ agent: 'nothing' });
    expect(await service.cli(['fork', id, '--turn', '0'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('nothing to fork'),
    });
  });
});

describe.concurrent('score by turn', () => {
  test('says when each check was won or lost, asks no model, and grades once', async () => {
    const last = held(finish());
    const model = await service.model(turns(bash('touch a'), bash('ls'), bash('touch b; rm a'), bash('touch a'), last));
    const id = await service.submit({
      task: await service.task({ checks: ['a', 'b'].map(fileCheck) }),
      model: model.name,
    });
    await expect(service.client.scoreByTurn(id, { start: true })).rejects.toThrow('has not ended');
    last.release();
    const run = await service.ended(id);
    await expect(service.client.scoreByTurn(id)).rejects.toThrow('has not been scored by turn');

    const report = await service.json(['score-by-turn', id]);

    expect(report.points.map(({ turn, percent, won, lost }) => [turn, percent, won, lost])).toEqual([
      [0, 0, [], []],
      [1, 50, ['a'], []],
      [3, 50, ['b'], ['a']],
      [4, 100, ['a'], []],
    ]);
    expect(model.requests).toHaveLength(5);
    expect(await service.client.run(id)).toEqual(run);
    expect(await service.client.run(report.gradedBy)).toMatchObject({
      parent: { id, kind: 'regrade' },
      poolable: false,
      usage: { calls: 0 },
    });
    expect(await service.client.scoreByTurn(id, { start: true })).toEqual(report);
    expect((await service.cli(['score-by-turn', id])).stdout).toMatch(/^3 +main +50% +b +a$/m);
    expect((await service.sandboxes(report.gradedBy)).names).toEqual([]);
  });

  test('follows each branch of a parallel run, and its merge', async () => {
    const model = await service.model(
      cast({ planner: plans({ a: [], b: [] }), a: turns(bash('touch a')), b: turns(bash('touch b')) }),
    );
    const task = await service.task({ checks: ['a', 'b'].map(fileCheck) });
    const { id } = await service.run({ task, model: model.name, harness: 'parallel' });

    const { points } = await service.json(['score-by-turn', id]);

    expect(
      points
        .slice(1)
        .map(({ session, won, lost }) => `${session} +${won} -${lost}`)
        .sort(),
    ).toEqual(['null +a,b -', 'subtask-a +a -', 'subtask-b +b -']);
  });
});
