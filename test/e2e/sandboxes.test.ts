import { describe, expect, test } from 'vitest';
import { backends } from '../support/home.ts';
import { bash, call, turns } from '../support/scripts.ts';
import { serviceForFile } from '../support/service.ts';

describe.each(backends)('on $name', ({ env }) => {
  const service = serviceForFile({ ...env, SOME_API_KEY: 'not-for-agents' });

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
