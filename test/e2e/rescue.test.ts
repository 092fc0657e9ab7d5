import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { cast, plans, roleOf, sentTo } from '../support/cast.ts';
import { bash, fileCheck, finish, toolResults, turns, userMessages } from '../support/scripts.ts';
import { serviceForFile } from '../support/service.ts';

const service = serviceForFile();
const checks = ['early', 'late'].map(fileCheck);
const usage = { input: 90, output: 10 };
const loop = ({ turn }) => ({ ...bash(`touch early /tmp/outside; echo turn-${turn}`), usage });

describe.concurrent('a rescue', () => {
  test('has the same workspace, the last whole turns and the reason, on a budget that is reported apart', async () => {
    const twoCalls = ({ turn }) => ({ calls: [...loop({ turn }).calls, ...bash('echo second').calls], usage });
    const rescue = () => ({ ...bash('test -f early && test -f /tmp/outside && touch late'), usage });
    const model = await service.model(cast({ main: twoCalls, rescue }));
    const spec = { model: model.name, budget: { turns: 5 }, rescue: { turns: 3, keepTurns: 2 } };

    const run = await service.run({ task: await service.task({ checks }), ...spec });

    const [first] = sentTo(model, 'rescue');
    const turn = ['assistant', 'tool', 'tool'];
    expect(first.body.messages.map(({ role }) => role)).toEqual(['system', 'user', ...turn, ...turn, 'user']);
    expect(toolResults(first)).toEqual(['turn-4\n', 'second\n', 'turn-5\n', 'second\n']);
    expect(userMessages(first)).toEqual([
      'Do the work.',
      expect.stringMatching(/stopped \(turns: .*5 of 5 turns\).*3 more turns/s),
    ]);
    expect(model.requests).toHaveLength(8);
    expect(run).toMatchObject({
      stopReason: 'turns',
      assisted: ['rescue'],
      poolable: true,
      spent: { turns: 5, tokens: 500 },
      usage: { turns: 8, byRole: { agent: { turns: 5 }, rescue: { turns: 3, inputTokens: 270 } } },
      score: { percent: 100, unassisted: 50 },
    });
    expect(run.sessions[1]).toMatchObject({ rescues: 'main', budget: { turns: 3 }, spent: { turns: 3, tokens: 300 } });
    expect((await service.events(run.id, 'phase')).map(({ phase }) => phase)).toEqual([
      'dispatch',
      'rescue',
      'oracle',
      'score',
    ]);
  });

  const overflow = { status: 400, body: { error: { code: 'context_length_exceeded', message: 'too long' } } };
  test.each([
    ['tokens', { tokens: 200 }, loop],
    ['seconds', { seconds: 2 }, turns(loop, ({ signal }) => sleep(60_000, {}, { signal }))],
    ['context', {}, turns(loop, overflow)],
    ['unresolved', {}, turns(loop, { text: 'Hm.' }, { text: 'Hm.' })],
  ])('follows a session that ends on %s, and is told so', async (reason, budget, main) => {
    const model = await service.model(cast({ main, rescue: turns({ text: 'Let me see.' }) }));

    const run = await service.run({ task: await service.task({ checks }), model: model.name, budget, rescue: true });

    expect(userMessages(sentTo(model, 'rescue')[0]).at(-1)).toContain(`Your session was stopped (${reason}: `);
    expect(run).toMatchObject({ stopReason: 'done', score: { percent: 50, unassisted: 50 } });
  });

  test.each([
    ['was not asked for', { budget: { turns: 1 } }, loop],
    ['would pass the dollar limit', { budget: { usd: 0.1 }, rescue: true }, loop],
    ['would follow an agent that said it was blocked', { rescue: true }, () => finish('blocked')],
  ])('is not made if it %s', async (_, spec, main) => {
    const model = await service.model(cast({ main }));
    await service.client.model(model.name, { prices: { input: 1000, output: 1000 } });

    const run = await service.run({ model: model.name, ...spec });

    expect(model.requests.map(roleOf)).toEqual(['main']);
    expect(run).toMatchObject({ assisted: [], score: { unassisted: null } });
  });

  test('stops at its own limit of tokens', async () => {
    const model = await service.model(cast({ main: loop, rescue: loop }));
    const run = await service.run({
      model: model.name,
      budget: { tokens: 100 },
      rescue: { tokens: 200, keepTurns: 0 },
    });
    expect(model.requests.map(roleOf)).toEqual(['main', 'rescue', 'rescue']);
    expect(toolResults(model.requests[1])).toEqual([]);
    expect(run.stopReason).toBe('tokens');
  });

  test('of a subtask takes nothing from later sessions, and leaves no unassisted score', async () => {
    const model = await service.model(cast({ planner: plans({ a: [] }), a: loop, rescue: turns(bash('touch late')) }));
    const spec = { model: model.name, harness: 'orchestrated', budget: { turns: 7 }, rescue: true };

    const run = await service.run({ task: await service.task({ checks }), ...spec });

    expect(run.sessions.slice(1).map(({ id, budget }) => `${id} ${budget.turns}`)).toEqual([
      'subtask-a 3',
      'rescue-subtask-a 20',
      'integration 3',
    ]);
    expect(userMessages(sentTo(model, 'integration')[0])[0]).toContain('Hand-over (done): That is all.');
    expect(run.score).toMatchObject({ percent: 100, unassisted: null });
  });
});
