import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import getPort from 'get-port';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ConflictError, UnavailableError } from '../../core/errors.ts';
import type { Config } from '../../infra/config.ts';
import { startTemporal, type Temporal } from '../../infra/temporal.ts';
import { freshConfig, patiently, watchServers } from './support.ts';

Runtime.install({ logger: new DefaultLogger('ERROR') });

async function start(config: Config): Promise<Temporal & { latestPid(): number }> {
  const { log, latestPid } = watchServers();
  const temporal = await startTemporal(config, log);
  onTestFinished(temporal.stop);
  return { ...temporal, latestPid };
}

async function connect({ address }: Temporal): Promise<Client> {
  const connection = await Connection.connect({ address });
  onTestFinished(() => connection.close());
  return new Client({ connection });
}

test('a workflow outlives a killed server and a restarted service, at the same address', async () => {
  const config = freshConfig();
  const first = await start(config);
  const options = { taskQueue: 'test', workflowId: 'echo' };
  await (await connect(first)).workflow.start('echoAfterTimer', options);

  const killed = first.latestPid();
  process.kill(killed, 'SIGKILL');
  await vi.waitUntil(() => first.latestPid() !== killed, patiently);
  await (await connect(first)).workflow.getHandle('echo').signal('say', 'still here');
  await first.stop();

  const second = await start(config);
  expect([second.address, second.uiUrl]).toEqual([first.address, first.uiUrl]);
  const connection = await NativeConnection.connect({ address: second.address });
  onTestFinished(() => connection.close());
  const workflowsPath = join(import.meta.dirname, 'processes/workflows.ts');
  const worker = await Worker.create({ connection, taskQueue: 'test', workflowsPath });
  expect(await worker.runUntil((await connect(second)).workflow.getHandle('echo').result())).toBe('still here');
});

test('data folders run side by side, each with one server, a UI and a long retention', async () => {
  const config = freshConfig();
  const [one, other] = await Promise.all([start(config), start(freshConfig())]);
  expect(one.address).not.toBe(other.address);
  await expect(start(config)).rejects.toThrow(ConflictError);

  const { namespace, uiUrl } = one;
  const description = await (await connect(one)).workflowService.describeNamespace({ namespace });
  expect(Number(description.config?.workflowExecutionRetentionTtl?.seconds)).toBe(30 * 24 * 60 * 60);
  expect((await fetch(String(uiUrl))).status).toBe(200);
});

test('a kill while the server first fills its file does not spoil the data folder', async () => {
  const config = freshConfig();
  const { log, latestPid } = watchServers();
  const starting = startTemporal(config, log);
  const hasFile = (): boolean => readdirSync(config.home, { recursive: true }).join().includes('temporal.db');
  await vi.waitUntil(hasFile, { ...patiently, interval: 1 });
  process.kill(latestPid(), 'SIGKILL');
  await expect(starting).rejects.toThrow(/did not start/);

  expect(await start(config)).toMatchObject({ embedded: true });
});

test('an external server is used as it is, if it has the namespace', async () => {
  const { address } = await start(freshConfig());
  const external = freshConfig({ temporalAddress: address, temporalNamespace: 'default' });
  expect(await start(external)).toMatchObject({ address, embedded: false, uiUrl: null });
  await expect(start({ ...external, temporalNamespace: 'absent' })).rejects.toThrow(/"absent".*TEMPORAL_NAMESPACE/);
});

test('an external server that does not answer is named', async () => {
  const temporalAddress = `127.0.0.1:${await getPort()}`;
  const starting = start(freshConfig({ temporalAddress }));
  await expect(starting).rejects.toThrow(UnavailableError);
  await expect(starting).rejects.toThrow(temporalAddress);
});
