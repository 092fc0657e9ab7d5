import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { backends } from './home.ts';
import { TestService } from './service.ts';

export const docker = backends.find(({ name }) => name === 'docker');
const engineSocket = (docker?.env.DOCKER_HOST ?? 'unix:///var/run/docker.sock').replace('unix://', '');

/** A service that reaches the real engine through a relay, which the test can cut. */
export async function serviceBehindRelay() {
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
