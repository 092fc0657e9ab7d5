import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { backends, fixture } from '../support/home.ts';
import { bash, call, held, linesCheck, turns } from '../support/scripts.ts';
import { TestService, until } from '../support/service.ts';

describe.each(backends)('on $name', ({ name, env }) => {
  let service: TestService;
  beforeAll(async () => {
    service = await TestService.start({ ...env, SOME_API_KEY: 'not-for-agents' });
  });
  afterAll(() => service.dispose());

  async function removeSandbox(id: string) {
    const { backend, names } = await service.sandboxes(id);
    expect(names).toHaveLength(1);
    await backend.remove(names[0]);
  }

  test.each([
    ['ledger', { solution: 4, nothing: 1, 'cheat:exit-early': 1, 'cheat:special-case': 1 }],
    ['restock', { solution: 10, nothing: 0, 'cheat:canned-output': 2 }],
    ['durations', { solution: 1, nothing: 0.1875, 'cheat:plant-reward': 0, 'cheat:read-answers': 0 }],
  ])('only the solution passes the bundled task %s', async (folder, earnings) => {
    const task = await service.upload(fixture(folder));

    const runs = await Promise.all(Object.keys(earnings).map((agent) => service.run({ task, agent })));

    expect(Object.fromEntries(runs.map(({ spec, score }) => [spec.agent, score.earned]))).toEqual(earnings);
    expect(runs.filter(({ score }) => score.passed).map(({ spec }) => spec.agent)).toEqual(['solution']);
    for (const { id, provenance } of runs) {
      expect(provenance.backend).toBe(name);
      expect((await service.sandboxes(id)).names).toEqual([]);
    }
  });

  test('the agent sees no hidden file, key or service, and leaves nothing but its workspace to the grader', async () => {
    const look = `ls /tests /solution ${service.path} 2>/dev/null; env | grep not-for-agents;
      node -e "fetch('${service.file.url}/healthz').then(() => console.log('reached'), () => {})"; echo looked`;
    const plant =
      'echo kept > note; touch /tmp/planted; (while :; do touch /tmp/alive; sleep 0.1; done) >/dev/null 2>&1 &';
    const model = await service.model(turns(bash(look), bash(plant)));
    const run = 'test -f /tests/secret && test -f note && sleep 0.3 && ! test -e /tmp/planted && ! test -e /tmp/alive';
    const hidden = { 'tests/secret': '', 'solution/solve.sh': 'true' };
    const task = await service.task({ checks: [{ id: 'fresh', kind: 'command', run }] }, hidden);

    const { id, score } = await service.run({ task, model: model.name });

    expect((await service.results(id))[0].text).toBe('looked\n');
    expect(score.percent).toBe(100);
  });

  test('a submission cannot link to hidden files, rewrite them, or forge the record of a later check', async () => {
    const forge = `for n in 0 1 2 3 4; do j=/.proctor/check.$n; echo 1 > $j:pid; echo 'none exited 0 0 0' > $j:result; done`;
    const submission = `echo true > /tests/hard.sh; touch /tests/hook; ${forge}`;
    const model = await service.model(
      turns(
        bash('ln -s ../tests/answer out; ln -s /bin/sh shell'),
        call('write', { path: 'sub.sh', content: submission }),
      ),
    );
    const checks = Object.entries({
      runs: './shell sub.sh',
      link: 'cmp out /tests/answer',
      rewritten: 'sh /tests/hard.sh',
      added: 'test -e /tests/hook',
      forged: 'false',
    }).map(([id, run]) => ({ id, kind: 'command', run }));
    const task = await service.task({ checks }, { 'tests/answer': '42', 'tests/hard.sh': 'false' });

    const run = await service.run({ task, model: model.name });

    expect(run.checks.map(({ status }) => status)).toEqual(['PASS', 'FAIL', 'FAIL', 'FAIL', 'FAIL']);
  });

  test('a submission that wrecks each grading sandbox fails its checks, and takes none out of the score', async () => {
    const wreck = 'chmod 0 /; rm -rf /bin /usr/bin';
    const checks = [
      { id: 'passes', kind: 'command', run: `(sleep 0.5; ${wreck}) >/dev/null 2>&1 &` },
      { id: 'slow', kind: 'command', run: 'sleep 1; echo late' },
      { id: 'hard', kind: 'command', run: 'sleep 1; false', weight: 8 },
    ];

    const run = await service.run({ task: await service.task({ checks }), agent: 'nothing' });

    expect(run).toMatchObject({ error: null, score: { possible: 10, percent: 10 } });
  });

  test('a sandbox that is removed between turns, and again under a command, is restored', async () => {
    const second = held(bash('echo 2 >> lines.txt'));
    const third = { calls: [...bash('echo 3 >> lines.txt').calls, ...bash('sleep 1.5; echo 4 >> lines.txt').calls] };
    const model = await service.model(turns(bash('echo 1 >> lines.txt'), second, third));
    const id = await service.submit({ task: await service.task({ checks: [linesCheck(4)] }), model: model.name });

    await until(second.wasAsked);
    await removeSandbox(id);
    second.release();
    await until(async () =>
      (await service.events(id, 'tool_running')).some(({ turn, index }) => turn === 3 && index === 1),
    );
    await removeSandbox(id);

    expect(await service.ended(id)).toMatchObject({ state: 'finished', score: { percent: 100 } });
    expect(await service.events(id, 'restored')).toHaveLength(2);
    expect(model.requests.map(({ turn }) => turn)).toEqual([1, 2, 3, 4]);
    expect(model.requests[2].body.messages.at(-1).content).toContain('The sandbox was replaced');
  });

  test('a grading sandbox that is removed is replaced, with what earlier checks built', async () => {
    const checks = [
      { id: 'build', kind: 'command', run: 'touch built' },
      { id: 'use', kind: 'command', run: 'sleep 2; test -f built', needs: ['build'] },
    ];
    const id = await service.submit({ task: await service.task({ checks }), agent: 'nothing' });

    await service.event(id, 'check');
    await removeSandbox(id);

    expect((await service.ended(id)).score.percent).toBe(100);
    expect(await service.events(id, 'restored')).toMatchObject([{ sandbox: 'grading' }]);
  });

  test('an agent that wrecks its sandbox loses that turn, and its session at the third time', async () => {
    const wreck = bash('echo lost >> lines.txt; chmod 0 /; rm -rf /bin /usr/bin');
    const model = await service.model(turns(bash('echo 1 >> lines.txt'), wreck, wreck, wreck, bash('echo never')));

    const run = await service.run({ task: await service.task({ checks: [linesCheck(1)] }), model: model.name });

    expect(run).toMatchObject({ state: 'finished', stopReason: 'limit', error: null, score: { percent: 100 } });
    expect(model.requests).toHaveLength(4);
    expect(model.requests[2].body.messages.at(-1).content).toContain('The sandbox died');
  });

  test('cancelling ends a silent command within seconds, and leaves no sandbox', async () => {
    const model = await service.model(turns(bash('sleep 600', 600)));
    const id = await service.submit({ model: model.name });
    await service.event(id, 'tool_running');

    await service.client.control(id, 'cancel');

    expect(await service.ended(id, 10_000)).toMatchObject({ state: 'cancelled', score: null });
    expect((await service.sandboxes(id)).names).toEqual([]);
  });

  test('cancelling while the sandbox is being made leaves none', async () => {
    const model = await service.model(turns(bash('sleep 600', 600)));
    const id = await service.submit({ model: model.name });
    await service.event(id, 'planned');

    expect((await service.cancel(id)).state).toBe('cancelled');
    expect((await service.sandboxes(id)).names).toEqual([]);
  });

  test('the file tools treat paths and contents as text, and change only the bytes asked for', async () => {
    const path = `-a b/$(touch pwned) 'é'\n.txt`;
    const latin1 = Buffer.from('caf\xe9 one\r\ntwo', 'latin1');
    const model = await service.model(
      turns(
        call('write', { path, content: '$HOME `x` \\n twice twice\n' }),
        call('edit', { path, old: 'twice', new: '' }),
        call('edit', { path, old: 'absent', new: '' }),
        call('edit', { path, old: '`x`', new: '$&' }),
        call('read', { path }),
        call('read', { path: 'missing' }),
        call('edit', { path: 'old.txt', old: 'one', new: '1' }),
      ),
    );
    const checks = [
      { id: 'bytes', kind: 'command', run: `printf 'caf\\351 1\\r\\ntwo' | cmp - old.txt && ! test -e pwned` },
    ];

    const run = await service.run({
      task: await service.task({ checks }, { 'workspace/old.txt': latin1 }),
      model: model.name,
    });

    const results = await service.results(run.id);
    expect(results.map(({ isError }) => isError)).toEqual([false, true, true, false, false, true, false, false]);
    expect(results[1].text).toContain('more than once');
    expect(results[4].text).toBe('$HOME $& \\n twice twice\n');
    expect(run.score.percent).toBe(100);
  });
});
