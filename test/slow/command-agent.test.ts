import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { unpackResult } from '../../activities/results/archive.ts';
import { availableBackends } from '../support/backends.ts';
import { loopAgent as agent, answer } from '../support/command-agent.ts';
import { historiesOf } from '../support/histories.ts';
import { atFirst, bash, fileCheck, held, linesCheck, toolResults, turns, userMessages } from '../support/scripts.ts';
import { serviceForFile, until } from '../support/service.ts';

const append = (line: number) => bash(`echo ${line} >> lines.txt`);

describe.each(await availableBackends())('a command agent, on $name', ({ env }) => {
  const service = serviceForFile(env);

  test('works through the gateway, with a turn and a snapshot for each call', async () => {
    const model = await service.model(turns(append(1), append(2), answer), { apiKey: 'the-real-key' });
    const task = await service.task({ checks: [linesCheck(2)] });
    const run = await service.run({ task, agent, model: model.name, sampling: { temperature: 0.3 } });

    expect(run).toMatchObject({ state: 'finished', stopReason: 'done', score: { percent: 100 }, usage: { turns: 3 } });
    expect(model.requests[0].raw).toMatchObject({ model: 'model', temperature: 0.3 });
    expect(model.requests[0].headers.authorization).toBe('Bearer the-real-key');
    expect(userMessages(model.requests[0])).toEqual(['Do the work.']);
    const snapshots = (await service.events(run.id, 'results')).map(({ snapshot }) => snapshot);
    expect(snapshots).toEqual([expect.not.stringMatching(snapshots[1]), snapshots[1], snapshots[1]]);
  });

  test('needs no model, and is blocked if it fails', async () => {
    const task = await service.task({ checks: [fileCheck('copy.md')] });
    const run = await service.run({
      task,
      agent: { command: 'cp "$PROCTOR_INSTRUCTION_FILE" copy.md; echo oops; exit 3' },
    });

    expect(run).toMatchObject({ state: 'finished', stopReason: 'blocked', score: { percent: 100 } });
    expect(await service.events(run.id, 'exited')).toMatchObject([{ exitCode: 3, output: 'oops\n' }]);
  });

  test('is refused once its tokens are spent, and its work is graded', async () => {
    const model = await service.model(({ turn }) => ({ ...append(turn), usage: { input: 90, output: 10 } }));
    const task = await service.task({ checks: [linesCheck(3)] });
    const run = await service.run({ task, agent, model: model.name, budget: { tokens: 250 } });

    expect(run).toMatchObject({ stopReason: 'tokens', score: { percent: 100 }, usage: { inputTokens: 270 } });
    expect(model.requests).toHaveLength(3);
    expect((await service.events(run.id, 'exited'))[0].output).toMatch(/^402 .*Run budget exhausted/);
  });

  test('is stopped in the middle of a command when its time is spent', async () => {
    const model = await service.model(turns(bash('touch early; sleep 100; touch late')));
    const task = await service.task({ checks: [fileCheck('early'), fileCheck('late')] });
    const run = await service.run({ task, agent, model: model.name, budget: { seconds: 8 } });

    expect(run).toMatchObject({ stopReason: 'seconds', score: { percent: 50 } });
    expect(run.usage.workingSeconds).toBeGreaterThanOrEqual(8);
  });

  test("is held by a pause, and its model reads the operator's message in every later call", async () => {
    const first = held(append(1));
    const model = await service.model(turns(first, append(2), answer));
    const id = await service.submit({ agent, model: model.name });
    await until(first.wasAsked);
    await service.client.control(id, 'pause');
    await service.event(id, 'paused');
    first.release();
    await service.event(id, 'results');
    await service.client.control(id, 'intervene', { message: 'Mind the gap.' });
    await service.event(id, 'intervention');
    expect(model.requests).toHaveLength(1);
    await service.client.control(id, 'resume');

    expect(await service.ended(id)).toMatchObject({ stopReason: 'done', assisted: ['operator'] });
    expect(await service.events(id, 'launched')).toHaveLength(1);
    expect(
      model.requests.map(({ body }) => body.messages.findIndex(({ content }) => content === 'Mind the gap.')),
    ).toEqual([-1, 3, 3]);
  });

  test('loses its processes and its token in a pause of over 30 s, which costs it no working time', async () => {
    const first = held(bash('echo 1 >> lines.txt; echo $OPENAI_API_KEY; setsid sleep 987 >/dev/null 2>&1 &'));
    const look = bash('echo $OPENAI_API_KEY; cat /proc/[0-9]*/cmdline | tr "\\0" " " | grep -c "sleep 98[7]"');
    const model = await service.model((request) =>
      [first, () => look, () => answer][model.requests.length - 1](request),
    );
    const id = await service.submit({
      task: await service.task({ checks: [linesCheck(1)] }),
      agent,
      model: model.name,
    });
    await until(first.wasAsked);
    await service.client.control(id, 'pause');
    await service.event(id, 'paused');
    first.release();
    await until(async () => (await service.events(id, 'released')).length, 60_000);
    await service.client.control(id, 'resume');

    const run = await service.ended(id);
    expect(run).toMatchObject({ stopReason: 'done', score: { percent: 100 }, relaunches: { restarted: 1 } });
    expect(run.usage.workingSeconds).toBeLessThan(30);
    const [before, after] = (await service.results(id)).map(({ text }) => text.trim().split('\n'));
    expect(after).toEqual([expect.stringMatching(/^proctor-/), '0']);
    expect(after[0]).not.toBe(before[0]);
  });

  test('leaves no sandbox when it is cancelled', async () => {
    const model = await service.model(turns(bash('sleep 600')));
    const id = await service.submit({ agent, model: model.name });
    await service.event(id, 'reply');

    expect(await service.cancel(id)).toMatchObject({ state: 'cancelled', usage: { turns: 1 } });
    expect((await service.sandboxes(id)).names).toEqual([]);
  });

  test("cannot find the provider's key, which is in no log, history or export either", async () => {
    const apiKey = 'sk-real-20240229';
    // The decoy shows that the search would find a key.
    const search = `echo sk-real-$((10000000)) > /tmp/decoy
      cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline 2>/dev/null | grep -aoE 'sk-real-[0-9]{8}|proctor-[0-9a-f]{48}' | sort -u
      grep -rasoE -D skip --exclude-dir=proc --exclude-dir=sys --exclude-dir=dev --exclude-dir=usr 'sk-real-[0-9]{8}' /`;
    const echo = ({ headers }) => ({ status: 400, body: { error: { message: `refused ${headers.authorization}` } } });
    const model = await service.model(turns(bash(search), echo), { apiKey });
    const run = await service.run({ agent, model: model.name });

    expect(model.requests[0].headers.authorization).toBe(`Bearer ${apiKey}`);
    expect((await service.results(run.id))[0].text).toMatch(/^proctor-\w+\n\/tmp\/decoy:sk-real-10000000\n$/);
    const histories = await Promise.all([run.id, `${run.id}/main`].map((id) => historiesOf(service.temporal(), id)));
    const exported = await unpackResult(await service.client.results.export(run.id));
    const texts = {
      events: JSON.stringify([run, await service.events(run.id)]),
      history: Buffer.concat(histories.flat().map((each) => each.constructor.encode(each).finish())).toString(),
      export: Buffer.concat([...exported.values()]).toString(),
    };
    for (const text of Object.values(texts))
      expect([text.includes(run.id), text.includes(apiKey)]).toEqual([true, false]);
    expect((await service.events(run.id, 'exited'))[0].output).toContain('refused Bearer');
    expect(service.log).not.toContain(apiKey);
    expect(execFileSync('sh', ['-c', 'grep -rlF -D skip -- "$0" "$1" || true', apiKey, service.path]).toString()).toBe(
      '',
    );
  });

  test("gets the judge's guidance", async () => {
    const judge = await service.model(atFirst([{ text: 'OFF TRACK Write the second line.' }], { text: 'ON TRACK' }));
    const model = await service.model(turns(append(1), append(2), answer));
    const run = await service.run({ agent, model: model.name, judge: { every: 1, model: judge.name } });

    expect(run).toMatchObject({ stopReason: 'done', assisted: ['judge'] });
    expect(userMessages(judge.requests[0])[0]).toContain('+1');
    expect(userMessages(model.requests[2])).toEqual([
      'Do the work.',
      expect.stringContaining('Write the second line.'),
    ]);
  });

  test('never learns that its provider was throttled', async () => {
    const throttled = { status: 429, headers: { 'retry-after': '1' }, body: { error: { message: 'slow down' } } };
    const model = await service.model(turns(append(1), atFirst([throttled, throttled], answer)));
    const run = await service.run({ agent, model: model.name });

    expect(run).toMatchObject({ stopReason: 'done', usage: { turns: 2 } });
    expect(await service.events(run.id, 'waiting')).toMatchObject([{ cause: 'throttled' }, { cause: 'throttled' }]);
  });

  test('makes an errored run, and no score, if its provider rejects it from the start', async () => {
    const model = await service.model(() => ({ status: 404, body: { error: { message: 'no such model' } } }));
    const run = await service.run({ agent, model: model.name });

    expect(run).toMatchObject({
      state: 'errored',
      error: { source: 'provider', message: expect.stringContaining('no such model') },
    });
  });

  test('stops at the limit if it keeps killing its relay', async () => {
    const model = await service.model(() => bash('touch spoilt; kill -9 $(cut -d" " -f4 /proc/$PPID/stat)'));
    const task = await service.task({ checks: [fileCheck('spoilt')] });
    const run = await service.run({ task, agent: { ...agent, command: `exec ${agent.command}` }, model: model.name });

    expect(run).toMatchObject({ state: 'finished', stopReason: 'limit', score: { percent: 0 }, usage: { turns: 3 } });
  });

  test('restarts on its last snapshot, with a new token, after the service is killed', async () => {
    const look = bash('echo $OPENAI_API_KEY; cat lines.txt');
    const model = await service.model(
      atFirst([append(1), look, bash('echo 9 >> lines.txt; sleep 100'), look, append(2)], answer),
    );
    const task = await service.task({ checks: [linesCheck(2)] });
    const id = await service.submit({ task, agent, model: model.name });
    await service.event(id, 'reply', 3);
    await service.kill();
    await service.start();

    const run = await service.ended(id);
    expect(run).toMatchObject({
      score: { percent: 100 },
      usage: { turns: 6 },
      relaunches: { resumed: 0, restarted: 1 },
    });
    const [before, after] = [2, 4].map((index) => toolResults(model.requests[index]).at(-1));
    expect([before, after]).toEqual(Array(2).fill(expect.stringMatching(/^proctor-\w+\n1\n$/)));
    expect(after).not.toBe(before);
  });
});
