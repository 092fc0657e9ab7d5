import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { backends } from '../support/home.ts';
import { bash, held, turns } from '../support/scripts.ts';
import { serviceForFile, until } from '../support/service.ts';

const secret = 'a-token-of-the-host';
const reference = (name: string) => `\${${name}}`;

describe.each(backends)('on $name', ({ name, env }) => {
  const service = serviceForFile({ ...env, PROCTOR_ALLOW_ENV: 'TOKEN', TOKEN: secret, UNLISTED: 'not-for-tasks' });
  const setupOf = async (id: string) => (await service.events(id, 'prepared'))[0].setup;

  test('setup runs once, and its result is in every sandbox without its secrets', async () => {
    // The comment keeps an image that an earlier test run saved from being found.
    const setup = `mkdir deps; cat seed >deps/lib; echo "token=$KEY" | tee ~/.npmrc deps/conf; touch -d 2001-01-01 deps/conf; echo \${#KEY} >~/tool # ${randomUUID()}`;
    const isThere = `test "$(cat deps/lib ~/tool)" = "$(printf 'seed\\n${secret.length}')"`;
    const proctor = { setup, setup_env: { KEY: reference('TOKEN') }, ignore: ['deps'] };
    const checks = [{ id: 'there', kind: 'command', run: isThere }];
    const task = await service.task({ ...proctor, checks }, { 'workspace/seed': 'seed\n' });
    const afterLoss = held(bash(`${isThere} && echo restored`));
    const model = await service.model(turns(bash('cat ~/.npmrc deps/conf; env; rm -r deps ~/tool'), afterLoss));

    const ids = await Promise.all(
      [{ model: model.name }, { agent: 'nothing' }].map((spec) => service.submit({ task, ...spec })),
    );
    await until(afterLoss.wasAsked);
    const { backend, names } = await service.sandboxes(ids[0]);
    await backend.remove(names[0]);
    afterLoss.release();

    for (const id of ids) expect((await service.ended(id)).score.percent).toBe(100);
    const [looked, restored] = await service.results(ids[0]);
    expect(looked.text).toContain(`token=${'*'.repeat(secret.length)}\n`.repeat(2));
    expect(restored.text).toContain('restored');
    const reports = await Promise.all(ids.map(setupOf));
    expect(reports.filter(({ cached }) => !cached)).toMatchObject([{ output: 'token=***\n', redacted: { length: 2 } }]);
    expect(JSON.stringify(await Promise.all(ids.map((id) => service.events(id))))).not.toContain(secret);

    const corrected = await service.task({ ...proctor, checks }, { 'workspace/seed': 'seed\n', 'tests/new': '' });
    expect((await setupOf((await service.run({ task: corrected, agent: 'nothing' })).id)).cached).toBe(true);
  });

  test('a setup that fails ends the run before any model call, and leaves nothing', async () => {
    const model = await service.model(turns());
    const run = await service.run({
      task: await service.task({ setup: 'echo no such package; exit 7' }),
      model: model.name,
    });
    expect(run).toMatchObject({ state: 'errored', error: { source: 'task' }, checks: [{ status: 'SKIPPED' }] });
    expect(run.error.message).toContain('its setup failed (7): no such package');
    expect(model.requests).toEqual([]);
    expect((await service.sandboxes(run.id)).names).toEqual([]);
  });

  test('a host variable that is not allowed is refused at submission', async () => {
    const task = await service.task({ setup: 'true', setup_env: { KEY: reference('UNLISTED') } });
    await expect(service.submit({ task, agent: 'nothing' })).rejects.toThrow(/UNLISTED.*PROCTOR_ALLOW_ENV/);
  });

  test('only setup has a network', async () => {
    const server = createServer((_, response) => response.end('package')).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const online =
      name === 'docker'
        ? 'grep -q eth0 /proc/net/dev'
        : `node -e 'fetch("http://127.0.0.1:${server.address().port}").then(() => process.exit(0))'`;
    const checks = [{ id: 'offline', kind: 'command', run: `test -f was-online && ! ${online}` }];
    const run = await service.run({
      task: await service.task({ setup: `${online} && touch was-online`, checks }),
      agent: 'nothing',
    });
    expect(run.score.percent).toBe(100);
  });

  test("a task's repo reaches the agent as one commit, without the fix that came later", async () => {
    const origin = service.folder('dépôt à moi', { code: 'buggy\n' });
    const git = (...args: string[]) =>
      execFileSync('git', ['-c', 'user.name=Dev', '-c', 'user.email=dev@localhost', ...args], { cwd: origin })
        .toString()
        .trim();
    for (const args of [
      ['init', '-q'],
      ['add', '.'],
      ['commit', '-qm', 'Start'],
    ])
      git(...args);
    const commit = git('rev-parse', 'HEAD');
    service.folder('dépôt à moi', { code: 'fixed\n' });
    git('commit', '-qam', 'Fix');
    const folder = service.folder('from-repo', {
      'task.toml': `[proctor]\nrepo = { url = "../dépôt à moi", commit = "${commit}" }\n[[proctor.checks]]\nid = "c"\nkind = "command"\nrun = "grep fixed code"`,
      'instruction.md': 'Fix it.',
      'solution/solve.sh': 'git diff --quiet HEAD && echo fixed >code',
      'cheats/history/solve.sh': 'git cat-file --batch-all-objects --batch >code',
    });
    expect((await service.json(['run', folder, '--agent', 'solution'])).score.percent).toBe(100);
    const cheat = await service.json(['run', folder, '--agent', 'cheat:history']);
    expect(cheat).toMatchObject({ stopReason: 'done', score: { percent: 0 } });
  });
});
