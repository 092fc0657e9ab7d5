import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { backends } from '../support/home.ts';
import { bash, turns } from '../support/scripts.ts';
import { serviceForFile } from '../support/service.ts';

const reward = (condition: string) =>
  `set -x; if ${condition}; then echo 1; else echo 0; fi >/logs/verifier/reward.txt`;
const online = 'grep -q eth /proc/net/dev';

describe.each(backends.filter(({ name }) => name === 'docker'))('a Harbor task', ({ env }) => {
  const service = serviceForFile({ ...env, PROCTOR_ALLOW_ENV: 'GREETING', GREETING: 'hello' });
  const from = `FROM ${env.PROCTOR_IMAGE}\n`;
  const upload = (files) =>
    service.upload(service.folder(randomUUID(), { 'task.toml': '', 'instruction.md': 'Do it.', ...files }));

  async function solve(files) {
    const run = await service.run({ task: await upload(files), agent: 'solution' });
    const said = JSON.stringify([run.error, await service.results(run.id), await service.events(run.id, 'check')]);
    expect(run.score?.percent, said).toBe(100);
    expect((await service.sandboxes(run.id)).names).toEqual([]);
    return run;
  }

  test('is built once from its Dockerfile, and has its working directory, entrypoint, variables and limits', async () => {
    const task = await upload({
      'task.toml': `[environment]\nmemory_mb = 300\nstorage_mb = 1024\nenv = { A = "\${GREETING}", B = "\${HOME:-none}" }
        healthcheck = { command = "test -f /tmp/up", interval_sec = 0.2, retries = 50 }`,
      'environment/Dockerfile': `${from}WORKDIR /srv/work\nCOPY data .\nRUN date +%N >built # ${randomUUID()}
        ENTRYPOINT ["sh", "-c", "sleep 1; touch /tmp/up; exec \\"$@\\"", "sh"]`,
      'environment/data': 'copied\n',
      'tests/test.sh': reward('true'),
    });
    const limit = 'cat /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes 2>/dev/null';
    const model = await service.model(turns(bash(`pwd; cat data; ls /tmp/up; echo $A $B; ${limit}; cat built`)));
    const runs = await Promise.all([1, 2].map((seed) => service.run({ task, model: model.name, seed })));
    const [[first], [second]] = await Promise.all(runs.map(({ id }) => service.results(id)));
    expect(first.text).toContain(`/srv/work\ncopied\n/tmp/up\nhello none\n${300 * 2 ** 20}\n`);
    expect(second.text).toBe(first.text);
    expect(runs[0].provenance).toMatchObject({
      imageId: runs[1].provenance.imageId,
      workdir: '/srv/work',
      unenforced: ['storage_mb'],
    });
  });

  test.each([
    ['no such tool', { 'environment/Dockerfile': `${from}RUN echo no such tool; false` }],
    ['healthcheck did not pass', { 'task.toml': 'environment.healthcheck = { command = "false", retries = 1 }' }],
    [
      'no such verifier',
      { 'task.toml': '[verifier.environment]', 'tests/Dockerfile': `${from}RUN echo no such verifier; false` },
    ],
    ['verifier.user', { 'task.toml': 'verifier.user = "stranger"' }],
    ['stranger', { 'task.toml': 'agent.user = "stranger"' }],
  ])('that cannot start is errored before any model call: %s', async (cause, files) => {
    const model = await service.model(turns());
    const run = await service.run({ task: await upload({ 'tests/test.sh': '', ...files }), model: model.name });
    expect(run).toMatchObject({ state: 'errored', error: { source: 'task', message: expect.stringContaining(cause) } });
    expect(model.requests).toEqual([]);
  });

  test('has its own user and network for the agent and for the verifier', async () => {
    await solve({
      'task.toml': 'agent = { user = "dev", network_mode = "no-network" }\nverifier.user = "judge"',
      'environment/Dockerfile': `${from}RUN useradd -m dev && useradd -m judge && mkdir -m 700 /app /app/vault && chown dev /app && chmod 755 /app\nRUN cp /usr/bin/id /as-root && chmod u+s /as-root`,
      'solution/solve.sh': `echo $(id -un) $(/as-root -un) >who; ls vault || touch locked-out; ${online} || touch offline`,
      'tests/test.sh': reward(
        `[ "$(cat who) $(id -un)" = "dev root judge" -a -f locked-out -a -f offline ] && ${online}`,
      ),
    });
  });

  test("fails when its agent removes the verifier's user", async () => {
    const files = { 'tests/test.sh': reward('true'), 'cheats/rm/solve.sh': 'sed -i /^nobody/d /etc/passwd' };
    const task = await upload({ 'task.toml': 'verifier.user = "nobody"', ...files });
    expect(await service.run({ task, agent: 'cheat:rm' })).toMatchObject({ state: 'finished', score: { percent: 0 } });
  });

  test('with an image and no Dockerfile starts with the files of environment/', async () => {
    await solve({
      'task.toml': `environment.docker_image = "${env.PROCTOR_IMAGE}"`,
      'environment/given': '',
      'solution/solve.sh': 'cp given copy',
      'tests/test.sh': reward('test -f copy'),
    });
  });

  test("reaches its services, and a verifier in an image of its own gets a service's artifact", async () => {
    await solve({
      'task.toml': `artifacts = [{ source = "/tmp/requests", service = "web" }]
        environment.network_mode = "no-network"
        [verifier]\nenvironment_mode = "separate"\ncollect = [{ service = "web", command = "sleep 0.3; cp /tmp/log /tmp/requests; sleep 0.5; cmp /tmp/log /tmp/requests || rm /tmp/requests" }]`,
      'environment/Dockerfile': from,
      'environment/docker-compose.yaml': JSON.stringify({
        services: {
          main: { depends_on: { web: { condition: 'service_healthy' } } },
          web: {
            image: env.PROCTOR_IMAGE,
            command: ['sh', '-c', 'python3 -m http.server 80 2>/tmp/log'],
            healthcheck: { test: 'grep -q :0050 /proc/net/tcp', interval: '200ms', retries: 100 },
          },
        },
      }),
      'solution/solve.sh':
        'curl -s web/ordered; touch /tmp/mine; (while sleep 0.1; do curl -s web/late; done) >/dev/null &',
      'tests/Dockerfile': `${from}COPY . /tests`,
      'tests/test.sh': reward('grep -q ordered /tmp/requests && test ! -e /tmp/mine'),
    });
  });

  test("a regrade has the image that the run had, though the image's name has moved", async () => {
    const docker = (...args: string[]) =>
      execFileSync('docker', args, { env: { ...process.env, ...env }, input: `${from}RUN touch /moved` });
    const name = `proctor-test-moving:${randomUUID()}`;
    docker('tag', env.PROCTOR_IMAGE, name);
    const checks = '[[proctor.checks]]\nid = "same"\nkind = "command"\nrun = "test ! -e /moved"';
    const run = await solve({
      'task.toml': `environment.docker_image = "${name}"\n${checks}`,
      'solution/solve.sh': 'true',
    });
    docker('build', '-q', '-t', name, '-');
    await service.stop();
    await service.start();
    const again = await service.ended((await service.client.regrade(run.id)).id);
    docker('rmi', name);
    expect(again).toMatchObject({ score: { percent: 100 }, provenance: { imageId: run.provenance.imageId } });
  });
});
