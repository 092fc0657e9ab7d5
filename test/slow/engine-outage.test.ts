import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { backends } from '../support/home.ts';
import { bash, held, linesCheck, turns } from '../support/scripts.ts';
import { TestService, until } from '../support/service.ts';

const docker = backends.find(({ name }) => name === 'docker');
const engineSocket = (docker?.env.DOCKER_HOST ?? 'unix:///var/run/docker.sock').replace('unix://', '');

/** A service that reaches the real engine through a relay, which the test can cut. */
async function serviceBehindRelay() {
  const service = new TestService(docker.env);
  const path = join(service.scratch, 'engine.sock');
  const sockets = new Set<Socket>();
  const relay = createServer({ allowHalfOpen: true }, (client) => {
    const engine = connect({ path: engineSocket, allowHalfOpen: true });
    for (const socket of [client, engine]) sockets.add(socket.on('error', () => {}));
    client.pipe(engine).pipe(client);
  });
  const mend = async () => relay.listening || (await once(relay.listen(path), 'listening'));
  const cut = () => {
    relay.close();
    for (const socket of sockets) socket.destroy();
  };
  service.env.DOCKER_HOST = `unix://${path}`;
  await mend();
  await service.start();
  onTestFinished(() => mend().then(() => service.dispose().then(cut)));
  return { service, cut, mend };
}

test.runIf(docker)('an engine that goes away under a run with paid turns is waited out', async () => {
  const { service, cut, mend } = await serviceBehindRelay();
  const second = held(bash('echo 2 >> lines.txt'));
  const model = await service.model(turns(bash('echo 1 >> lines.txt'), second));
  const id = await service.submit({ task: await service.task({ checks: [linesCheck(2)] }), model: model.name });
  await until(second.wasAsked);

  cut();
  second.release();
  expect(await service.event(id, 'waiting', 2)).toMatchObject({ cause: 'engine' });
  await mend();

  expect(await service.ended(id)).toMatchObject({ state: 'finished', score: { percent: 100 } });
  expect(model.requests).toHaveLength(3);
});

test.runIf(docker)(
  'an engine that is lost for good during grading gives only a partial score',
  {
    timeout: 240_000,
  },
  async () => {
    const { service, cut, mend } = await serviceBehindRelay();
    const checks = [
      { id: 'before', kind: 'command', run: 'true' },
      { id: 'during', kind: 'command', run: 'sleep 20', weight: 3 },
    ];
    const id = await service.submit({ task: await service.task({ checks }), agent: 'nothing' });
    await service.event(id, 'check');

    cut();
    const run = await service.ended(id, 150_000);

    expect(run.checks.map(({ status }) => status)).toEqual(['PASS', 'INFRA']);
    expect(run).toMatchObject({
      error: { source: 'oracle' },
      score: { possible: 1, percent: null, partialPercent: 100 },
    });
    await mend();
    await until(async () => (await service.sandboxes(id)).names.length === 0, 45_000);
  },
);
