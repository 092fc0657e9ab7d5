import { describe, expect, test } from 'vitest';
import { briefOf, cast, plans, roleOf, sentTo } from '../support/cast.ts';
import { bash, finish, turns, userMessages } from '../support/scripts.ts';
import { serviceForFile } from '../support/service.ts';

const service = serviceForFile();
const main = ({ turn }) => bash(`echo line-${turn} >> work.txt`);

/** Gives each answer once, and the last ever after. */
function says(...answers: (string | object)[]) {
  return () => {
    const answer = answers.length > 1 ? answers.shift() : answers[0];
    return typeof answer === 'string' ? { text: answer } : answer;
  };
}

/** The turns after which the judge was asked, going by the order of the requests. */
function judgedAfter({ requests }) {
  const roles = requests.map(roleOf);
  return roles.flatMap((role, index) =>
    role === 'judge' ? roles.slice(0, index).filter((each) => each !== 'judge').length : [],
  );
}

describe.concurrent('the judge', () => {
  test("of the integration session sees the subtasks' work", async () => {
    const parts = {
      planner: plans({ a: [] }),
      a: () => ({ calls: [...bash('echo by-a >a').calls, ...finish().calls] }),
    };
    const model = await service.model(cast({ ...parts, integration: turns(bash('true')), judge: says('ON TRACK') }));
    const run = await service.run({ model: model.name, harness: 'orchestrated', judge: { every: 1 } });
    const checkpoint = await service.event(run.id, 'checkpoint');
    expect(checkpoint).toMatchObject({ session: 'integration', prompt: expect.stringContaining('+by-a') });
  });

  test('is on by default, and each OFF TRACK injects its guidance and halves the interval', async () => {
    const judge = says(...[1, 2, 3, 4, 5].map((count) => `**Verdict: OFF TRACK**\n\nGuidance ${count}.`));
    const model = await service.model(cast({ main, judge }));

    const run = await service.run({ model: model.name, budget: { turns: 20 } });

    expect(judgedAfter(model)).toEqual([10, 15, 17, 18, 19]);
    const sent = sentTo(model, 'main');
    expect(sent[10].body.messages.at(-1)).toMatchObject({
      role: 'user',
      content: expect.stringMatching(/\n\nGuidance 1\.$/),
    });
    expect(
      userMessages(sent[19])
        .slice(1)
        .map((text) => /Guidance (\d)/.exec(text)[1]),
    ).toEqual(['1', '2', '3', '4', '5']);
    const hasNotice = (text: string) => text.includes('Triage notice');
    expect(sentTo(model, 'judge').map((request) => hasNotice(userMessages(request)[0]))).toEqual([
      false,
      false,
      true,
      true,
      true,
    ]);
    expect(userMessages(sent[19]).slice(1).map(hasNotice)).toEqual([false, false, true, true, true]);
    expect(run).toMatchObject({
      assisted: ['judge'],
      poolable: true,
      checkpoints: { total: 5, offTrack: 5 },
      usage: { turns: 20, calls: 25 },
    });
    expect((await service.events(run.id, 'checkpoint'))[0]).toMatchObject({
      turn: 10,
      verdict: 'off_track',
      interval: 5,
      prompt: briefOf(model, 'judge'),
      answer: expect.stringContaining('Guidance 1.'),
    });
  });

  test('injects nothing when on track, and doubles the interval up to where it began', async () => {
    const model = await service.model(cast({ main, judge: says('off track - a', 'OFF_TRACK: b', 'On track. Try c.') }));

    await service.run({ model: model.name, judge: { every: 4 }, budget: { turns: 18 } });

    expect(judgedAfter(model)).toEqual([4, 6, 7, 9, 13, 17]);
    expect(userMessages(sentTo(model, 'main').at(-1))).toHaveLength(3);
  });

  test('changes nothing when its verdict is unreadable or it fails, and that is recorded', async () => {
    const failing = { status: 500, body: { error: { message: 'judge broke' } }, headers: { 'retry-after': '0' } };
    const judge = says('Hard to say.', failing, failing, failing, { status: 401 }, 'ON TRACK');
    const model = await service.model(cast({ main, judge }));

    const run = await service.run({ model: model.name, judge: { every: 2 }, budget: { turns: 9 } });

    const checkpoints = await service.events(run.id, 'checkpoint');
    expect(checkpoints.map(({ turn, verdict }) => `${turn} ${verdict}`)).toEqual([
      '2 unreadable',
      '4 failed',
      '6 failed',
      '8 on_track',
    ]);
    expect(checkpoints[1].answer).toContain('judge broke');
    expect(userMessages(sentTo(model, 'main').at(-1))).toEqual(['Do the work.']);
    expect(run).toMatchObject({ state: 'finished', error: null, assisted: [], lessons: [] });
  });

  test("may be another model, which reads a subtask's goal, criterion, budget, diff and turns, and is metered", async () => {
    const usage = { input: 900, output: 100 };
    const agent = await service.model(
      cast({ planner: plans({ a: [], b: [] }), a: turns(bash('echo other > a.txt')), b: turns(main, main) }),
    );
    const judge = await service.model(() => ({ text: 'ON TRACK', usage }));
    await service.client.model(agent.name, { prices: { input: 0, output: 0 } });
    const spec = {
      model: agent.name,
      harness: 'orchestrated',
      judge: { every: 2, model: judge.name },
      budget: { turns: 30, usd: 5 },
    };
    await expect(service.submit(spec)).rejects.toThrow(`${judge.name} has no known price`);
    await service.client.model(judge.name, { prices: { input: 1000, output: 1000 } });

    const run = await service.run({
      ...spec,
      task: await service.task({}, { 'tests/hidden': 'secret' }),
      sampling: { temperature: 1.5 },
    });

    const prompt = briefOf(judge, 'judge');
    expect(judge.requests).toHaveLength(1);
    expect(prompt).toMatch(
      /Do the work\..*Goal of b\..*Test of b\..*5 of 30 turns.*2 of 13 turns.*\+line-1\n\+line-2.*turn 2 called bash.*line-2/s,
    );
    expect(prompt).not.toMatch(/a\.txt|secret/);
    expect(judge.requests[0].body.temperature).toBeUndefined();
    expect(run).toMatchObject({
      usage: { usd: 1, byRole: { judge: { calls: 1, inputTokens: 900, usd: 1 } } },
      spent: { usd: 1 },
    });
    expect(run.provenance.judge).toMatchObject({ provider: judge.key, scripted: true });
  });

  test("spends the run's tokens, and is not asked when turned off", async () => {
    const parts = {
      main: () => ({ ...bash('true'), usage: { input: 9, output: 1 } }),
      judge: says({ text: 'ON TRACK', usage: { input: 500, output: 1 } }),
    };
    const [on, off] = [await service.model(cast(parts)), await service.model(cast(parts))];

    const runs = await Promise.all([
      service.run({ model: on.name, budget: { tokens: 120 } }),
      service.run({ model: off.name, budget: { tokens: 120 }, judge: false }),
    ]);

    expect(runs.map(({ stopReason, usage }) => [stopReason, usage.turns])).toEqual([
      ['tokens', 10],
      ['tokens', 12],
    ]);
    expect(briefOf(on, 'judge')).toContain('Triage notice');
    expect(sentTo(off, 'judge')).toEqual([]);
  });
});
