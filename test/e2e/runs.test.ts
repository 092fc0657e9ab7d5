import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { runEventSchema } from '../../core/events.ts';
import { runSchema } from '../../core/run.ts';
import { sessionHistories } from '../support/histories.ts';
import { bash, call, finish, linesCheck, turns, userMessages } from '../support/scripts.ts';
import { serviceForFile } from '../support/service.ts';

const service = serviceForFile();

describe('the reference agent', () => {
  test("is sent the spec's options, and its run records where it came from", async () => {
    const model = await service.model(turns(bash('cat AGENTS.md docs/note.txt; echo new > new.txt')));
    await service.client.model(model.name, { contextWindow: 9000, quantization: 'Q8_0' });
    const files = { 'AGENTS.md': 'Use tabs.', 'docs/note.txt': 'A note.' };
    const options = { sampling: { temperature: 0.7, topP: 0.9, maxOutputTokens: 99 }, seed: 7, files };

    const run = await service.run({ model: model.name, ...options, systemPrompt: { append: 'Be brief.' } });

    const [{ body }] = model.requests;
    expect(body).toMatchObject({ model: 'model', temperature: 0.7, top_p: 0.9, max_tokens: 99, seed: 7 });
    expect(body.messages[0].content).toMatch(/^You are a software engineer.*Be brief\..*Use tabs\.$/s);
    expect(body.tools.map((tool) => tool.function.name)).toEqual([
      'bash',
      'read',
      'write',
      'edit',
      'finish',
      'record_lesson',
      'recall_tool_output',
    ]);
    expect(userMessages(model.requests[0])).toEqual(['Do the work.']);
    expect((await service.results(run.id))[0].text).toBe('Use tabs.A note.');
    expect((await service.client.diff(run.id)).toString().match(/^\+\+\+ .*/gm)).toEqual(['+++ b/new.txt']);
    expect(run.provenance).toMatchObject({
      scripted: true,
      servedModel: 'scripted',
      contextWindow: 9000,
      quantization: 'Q8_0',
    });
    expect(runSchema.parse(run)).toEqual(run);
    const events = await service.events(run.id);
    expect(events.map((event) => runEventSchema.parse(event))).toEqual(events);
  });

  test.each(['partial', 'blocked'])('may finish as %s, and is graded', async (status) => {
    const model = await service.model(turns(finish(status)));
    expect(await service.run({ model: model.name })).toMatchObject({ stopReason: status, score: { percent: 100 } });
  });

  test('is reminded once of its tools, and is unresolved after two replies in a row without one', async () => {
    const model = await service.model(turns({ text: 'Hm.' }, bash('true'), { text: 'Done.' }, { text: 'Really.' }));

    const run = await service.run({ model: model.name });

    expect(run).toMatchObject({ stopReason: 'unresolved', usage: { turns: 4 }, score: { percent: 100 } });
    expect(userMessages(model.requests[3]).filter((text) => text.includes('called no tool'))).toHaveLength(2);
  });

  test('is told of calls that fit no tool, which are counted and cannot go on for ever', async () => {
    const bad = [call('bash', '{"command": "echo'), call('browse', {}), call('bash', { cmd: 'ls' })];
    const model = await service.model(({ turn }) => bad[(turn - 1) % bad.length]);

    const run = await service.run({ model: model.name });

    expect(run).toMatchObject({ stopReason: 'unresolved', invalidToolCalls: 5 });
    expect(model.requests[1].body.messages[2].tool_calls[0].function.arguments).toBe('{}');
    expect((await service.events(run.id, 'reply'))[0].parts[0].malformed).toBe('{"command": "echo');
    expect((await service.results(run.id)).slice(0, 3).map(({ text }) => text)).toEqual([
      expect.stringContaining('not a valid JSON object'),
      expect.stringContaining('no tool named "browse"'),
      expect.stringContaining('command:'),
    ]);
  });

  test('has each call run once, although their ids are empty or the same', async () => {
    const append = (line: number, id: string) => ({
      name: 'bash',
      input: { command: `echo ${line} >> lines.txt` },
      id,
    });
    const model = await service.model(
      turns({ calls: [append(1, 'a'), append(2, 'a'), append(3, '')] }, { calls: [append(4, 'a')] }),
    );
    const run = await service.run({ task: await service.task({ checks: [linesCheck(4)] }), model: model.name });
    expect(run.score.percent).toBe(100);
  });

  test('survives any bytes and any amount of them, none of which enter the history', async () => {
    const odd = { text: 'nul \0 half \ud83d', ...bash(`printf 'a\\0b\\377c'`) };
    const model = await service.model(turns(odd, bash('head -c 3000000 /dev/zero | tr "\\0" x'), bash('yes')));

    const run = await service.run({ model: model.name, compaction: [] });

    const [bytes, large, endless] = await service.results(run.id);
    expect(run.stopReason).toBe('done');
    expect(bytes.text).toBe('a\ufffdb\ufffdc');
    expect(large).toMatchObject({
      outputBytes: 3_000_000,
      truncated: true,
      text: expect.stringContaining('bytes omitted'),
    });
    expect(large.text.length).toBeLessThan(33_000);
    expect(endless.text).toContain('stopped for printing 64 MiB');
    const [{ events }] = await sessionHistories(service.temporal(), run.id);
    const payloads = events.flatMap((event) => [
      ...(event.activityTaskScheduledEventAttributes?.input.payloads ?? []),
      ...(event.activityTaskCompletedEventAttributes?.result.payloads ?? []),
    ]);
    expect(payloads.length).toBeGreaterThan(3);
    expect(Math.max(...payloads.map(({ data }) => data.length))).toBeLessThan(100);
  });
});

describe('a budget', () => {
  const prices = { input: 1000, output: 2000, cachedInput: 100 };
  const usage = { input: 1000, cached: 900, output: 50 };
  const fixThenLoop = ({ turn }) => ({ ...bash(turn === 1 ? 'echo 1 > lines.txt' : 'true'), usage });

  test.each([
    ['turns', 3, 3],
    ['tokens', 2100, 2],
    ['usd', 0.6, 3],
  ])('of %s stops the agent, whose work is still graded', async (unit, limit, expectedTurns) => {
    const model = await service.model(fixThenLoop);
    await service.client.model(model.name, { prices });
    const task = await service.task({ checks: [linesCheck(1)], budget: { turns: 50 } });

    const run = await service.run({ task, model: model.name, budget: { [unit]: limit } });

    expect(run).toMatchObject({ state: 'finished', stopReason: unit, score: { percent: 100 } });
    expect(model.requests).toHaveLength(expectedTurns);
    expect(run.usage).toMatchObject({ inputTokens: 1000 * expectedTurns, cachedTokens: 900 * expectedTurns });
    expect(run.usage.usd).toBeCloseTo(0.29 * expectedTurns);
  });

  test('holds when the provider reports no usage, which stays unknown', async () => {
    const model = await service.model(() => ({ ...bash('true'), usage: null }));
    await service.client.model(model.name, { prices });
    const run = await service.run({ model: model.name, budget: { tokens: 400, turns: 50 } });
    expect(run).toMatchObject({ stopReason: 'tokens', usage: { inputTokens: null, outputTokens: null, usd: null } });
  });

  test('of seconds stops a command, and a result names the limit that fired', async () => {
    const model = await service.model(turns(bash('echo hi; sleep 99', 0.5), bash('sleep 99', 60)));

    const run = await service.run({ model: model.name, budget: { seconds: 2 } });

    const [own, budget] = await service.results(run.id);
    expect(own).toMatchObject({
      timedOut: true,
      text: expect.stringMatching(/^hi\n\[stopped after [01]\.\d s, at the command's limit of 0.5 s\]$/),
    });
    expect(budget.text).toContain("at the end of the run's working time");
    expect(run).toMatchObject({ stopReason: 'seconds', usage: { turns: 2, usd: null }, score: { percent: 100 } });
  });

  test('of seconds stops a model that does not answer', async () => {
    const model = await service.model(({ signal }) => sleep(60_000, {}, { signal }));
    const run = await service.run({ model: model.name, budget: { seconds: 1 } });
    expect(run).toMatchObject({ stopReason: 'seconds', score: { percent: 100 } });
    expect(run.usage.workingSeconds).toBeGreaterThanOrEqual(1);
  });

  test('of context stops the agent before a server could drop the start of the conversation', async () => {
    const model = await service.model(() => bash('printf %04000d 0'));
    await service.client.model(model.name, { contextWindow: 3000 });

    const run = await service.run({ model: model.name, compaction: [] });

    expect(run).toMatchObject({ stopReason: 'context', score: { percent: 100 } });
    expect(Math.max(...(await service.events(run.id, 'reply')).map((reply) => reply.usage.inputTokens))).toBeLessThan(
      3000,
    );
  });

  test('of snapshot size stops the agent, and the last good snapshot is graded', async () => {
    const model = await service.model(
      turns(bash('echo 1 > lines.txt'), bash('echo 2 >> lines.txt; truncate -s 600M huge')),
    );
    const run = await service.run({ task: await service.task({ checks: [linesCheck(1)] }), model: model.name });
    expect(run).toMatchObject({
      stopReason: 'limit',
      stopDetail: expect.stringContaining('512 MiB'),
      score: { percent: 100 },
    });
  });
});

describe('the oracle', () => {
  const command = (id: string, run: string, more = {}) => ({ id, kind: 'command', run, ...more });

  test('keeps every declared check in the denominator', async () => {
    const checks = [
      command('after-absent', 'true', { needs: ['absent'] }),
      command('passes', 'echo total 42', { expect: '^total \\d+$', weight: 2 }),
      command('wrong-output', 'echo total none', { expect: '^total \\d+$' }),
      command('backtracks', `printf '%050d!' 0`, { expect: '^(0+)+$' }),
      command('absent', 'exit 77', { not_attempted_exit: 77 }),
      command('hangs', 'sleep 99', { timeout_sec: 0.5 }),
      command('crashes', 'kill -9 $$'),
      { id: 'half', kind: 'reward', run: 'echo 0.5 > /logs/verifier/reward.txt; exit 1', weight: 2 },
      { id: 'stale-reward', kind: 'reward', run: 'true' },
      { id: 'no-report', kind: 'tests', run: 'echo all passed', report: '/logs/verifier/report.xml' },
    ];

    const run = await service.run({ task: await service.task({ checks }), agent: 'nothing' });

    expect(run.checks.map(({ id, status, earned }) => `${id} ${status} ${earned}`)).toEqual([
      'after-absent NOT_ATTEMPTED 0',
      'passes PASS 2',
      'wrong-output FAIL 0',
      'backtracks FAIL 0',
      'absent NOT_ATTEMPTED 0',
      'hangs FAIL 0',
      'crashes FAIL 0',
      'half FAIL 1',
      'stale-reward FAIL 0',
      'no-report FAIL 0',
    ]);
    expect(run.score).toEqual({
      earned: 3,
      possible: 12,
      percent: 25,
      partialPercent: null,
      passed: false,
      unassisted: null,
    });
  });

  test('takes protected and ignored paths from the starting state, and no planted report', async () => {
    const report = '<testsuite><testcase name="planted"/></testsuite>';
    const model = await service.model(
      turns(bash(`echo new | tee config deps/lib code; echo '${report}' > report.xml`)),
    );
    const checks = [
      command('restored', 'test "$(cat config deps/lib code)" = "$(printf "old\\nold\\nnew")"'),
      { id: 'planted', kind: 'tests', run: 'true', report: '/app/report.xml' },
    ];
    const files = { 'workspace/config': 'old\n', 'workspace/deps/lib': 'old\n' };

    const run = await service.run({
      task: await service.task({ checks, protected: ['config'], ignore: ['deps'] }, files),
      model: model.name,
    });

    expect(run.checks.map(({ status }) => status)).toEqual(['PASS', 'FAIL']);
  });
});

test('`show --check` prints what a check printed, as text', async () => {
  const checks = [{ id: 'loud', kind: 'command', run: "printf 'the reason\\033[2J'; exit 1" }];
  const { id } = await service.run({ task: await service.task({ checks }), agent: 'nothing' });
  const { stdout } = await service.cli(['show', id, '--check', 'loud']);
  expect(stdout).toMatch(/^loud {2}FAIL .*\n\nthe reason\\u001b\[2J\n$/);
});
