import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { backends } from '../support/home.ts';
import { bash, finish, held, turns, userMessages } from '../support/scripts.ts';
import { serviceForFile, until } from '../support/service.ts';

const reward = (condition: string) => `if ${condition}; then echo 1; else echo 0; fi >/logs/verifier/reward.txt`;

describe.each(backends)('on $name', ({ env }) => {
  const service = serviceForFile(env);
  const upload = (name: string, files) =>
    service.upload(service.folder(name, { 'instruction.md': 'Do it.', ...files }));
  const removeSandbox = async (id: string) => {
    const { backend, names } = await service.sandboxes(id);
    await backend.remove(names[0]);
  };

  test('a server that the agent leaves is there for a shared verifier, and a planted reward is not', async () => {
    const serve = `setsid node -e 'http.createServer((_, r) => r.end()).listen(8123, "127.0.0.1", () => fs.writeFileSync("up", ""))' >/dev/null 2>&1 &
      until [ -e up ]; do sleep 0.1; done`;
    const task = await upload('server', {
      'task.toml': '',
      'tests/test.sh': `node -e 'fetch("http://127.0.0.1:8123")' && echo 1 >/logs/verifier/reward.txt`,
      'solution/solve.sh': serve,
      'cheats/plant/solve.sh': `echo '{"reward": 1}' >/logs/verifier/reward.json; chmod 555 /logs/verifier`,
    });
    expect((await service.run({ task, agent: 'solution' })).score.percent).toBe(100);
    expect((await service.run({ task, agent: 'cheat:plant' })).score.percent).toBe(0);
  });

  test('a stateful run that loses its sandbox begins again, whole, and pays for both attempts', async () => {
    const task = await upload('restart', { 'task.toml': '', 'tests/test.sh': reward('[ "$(cat /tmp/log)" = once ]') });
    const second = held(bash('true'));
    const model = await service.model(turns(bash('echo once >>/tmp/log'), second));
    const id = await service.submit({ task, model: model.name, budget: { turns: 3 } });
    await until(second.wasAsked);
    await service.client.control(id, 'intervene', { message: 'Mind the log.' });
    await removeSandbox(id);
    second.release();

    expect(await service.ended(id)).toMatchObject({
      restarts: 1,
      stopReason: 'done',
      score: { percent: 100 },
      usage: { turns: 5 },
      spent: { turns: 3 },
    });
    expect(
      userMessages(model.requests.at(-1))
        .join()
        .match(/Mind the log/g),
    ).toHaveLength(1);
    expect((await service.client.trajectory(id)).steps.filter(({ source }) => source === 'agent')).toHaveLength(3);
  });

  test('one that keeps losing it is errored, and gets no score', async () => {
    const task = await upload('cursed', { 'task.toml': '', 'tests/test.sh': reward('true') });
    const model = await service.model(async () => {
      await removeSandbox(await submitted);
      return bash('true');
    });
    const submitted = service.submit({ task, model: model.name });
    const run = await service.ended(await submitted);
    expect(run).toMatchObject({
      state: 'errored',
      restarts: 2,
      error: { source: 'sandbox' },
      score: { percent: null },
    });
    expect(model.requests).toHaveLength(3);
  });

  const steps = (least: string, files = {}) => ({
    'task.toml': `[[steps]]\nname = "first"\n${least}\n[[steps]]\nname = "à deux"\nhealthcheck = { command = "test -f ready", retries = 1 }`,
    'tests/helper': 'root',
    'steps/first/instruction.md': 'Write one.',
    'steps/first/tests/test.sh': `echo printed-answer; ${reward('test -f /tmp/one')}`,
    'steps/first/tests/answers': 'secret',
    'steps/first/solution/solve.sh': 'touch /tmp/one',
    'steps/à deux/instruction.md': 'Write two.',
    'steps/à deux/workdir/setup.sh': 'cp /tmp/one ready\r\n',
    'steps/à deux/tests/helper': 'step',
    'steps/à deux/tests/test.sh': reward('test -f two -a -f /tmp/one && grep step /tests/helper >&2'),
    'steps/à deux/solution/solve.sh': `test ! -e /tests && ! grep -rqs -D skip 'printed-''answer' /.proctor && touch two`,
    ...files,
  });

  test('steps share one sandbox, and each has its own files, conversation and reward', async () => {
    const task = await upload('steps', steps(''));
    const solved = await service.run({ task, agent: 'solution' });
    expect(solved.checks).toMatchObject([
      { id: 'first', earned: 1 },
      { id: 'à deux', earned: 1 },
    ]);

    const model = await service.model(turns(bash('touch /tmp/one'), finish()));
    expect((await service.run({ task, model: model.name })).score.percent).toBe(50);
    const openings = model.requests.filter(({ turn }) => turn === 1).map(userMessages);
    expect(openings).toEqual([['Write one.'], ['Write two.']]);
  });

  test.each([
    ['min_reward = 0.5', 'below its min_reward'],
    ['', 'could not start: its setup.sh failed'],
  ])('a step that is not reached stays in the denominator: %j', async (least, detail) => {
    const run = await service.run({ task: await upload('halted', steps(least)), agent: 'nothing' });
    expect(run).toMatchObject({ state: 'finished', score: { possible: 2, percent: 0 } });
    expect(run.checks[1]).toMatchObject({ status: 'NOT_ATTEMPTED', detail: expect.stringContaining(detail) });
  });

  test('artifacts do not undo what is protected', async () => {
    const task = await upload('protected', {
      'task.toml': 'artifacts = ["/app"]\n[proctor]\nprotected = ["check.sh"]',
      'workspace/check.sh': 'false',
      'tests/test.sh': reward('sh check.sh'),
      'cheats/edit/solve.sh': 'echo true >check.sh',
    });
    expect((await service.run({ task, agent: 'cheat:edit' })).score.percent).toBe(0);
  });

  test('artifacts that cannot be read or placed are no fault of the infrastructure', async () => {
    const task = await upload('unreadable', {
      'task.toml': 'artifacts = ["/app/out/x"]\nverifier.environment_mode = "separate"',
      'tests/test.sh': reward('test -f out/x'),
      'cheats/odd/solve.sh': `ln -s ${'a'.repeat(300)} out; cd /logs/artifacts; for i in $(seq 22); do mkdir ${'b'.repeat(200)}; cd b*; done`,
    });
    expect(await service.run({ task, agent: 'cheat:odd' })).toMatchObject({ state: 'finished', score: { percent: 0 } });
  });

  test('only declared artifacts reach a separate verifier, in a regrade too', async () => {
    const crossed = 'test -f /tmp/out/kept -a -f /logs/artifacts/usual -a -f /tmp/dump';
    const stayed = 'test ! -e /tmp/out/x.log -a ! -L /tmp/out/peek -a ! -e undeclared';
    const task = await upload('separate', {
      'task.toml': `artifacts = [{ source = "/tmp/out", exclude = ["*.log"], destination = "results" }, "/tmp/dump", "/absent"]
        [verifier]\nenvironment_mode = "separate"\ncollect = [{ command = "touch /tmp/dump" }]`,
      'tests/test.sh': reward(`${crossed} && ${stayed}`),
      'solution/solve.sh':
        'mkdir /tmp/out; touch /tmp/out/{kept,x.log} /logs/artifacts/usual undeclared; ln -s /tests /tmp/out/peek',
    });
    const run = await service.run({ task, agent: 'solution' });
    expect(run).toMatchObject({ score: { percent: 100 }, provenance: { verifier: 'separate', stateful: false } });
    expect((await service.event(run.id, 'collected')).problems).toEqual(['/absent is absent']);
    expect((await service.ended((await service.client.regrade(run.id)).id)).score.percent).toBe(100);

    const { file } = await service.json(['artifacts', run.id]);
    const listing = execFileSync('tar', ['tf', file], { cwd: service.scratch }).toString();
    expect(listing.split('\n').filter((path) => /kept|dump|usual/.test(path))).toEqual([
      'results/kept',
      'tmp/dump',
      'logs/artifacts/usual',
    ]);
  });
});
