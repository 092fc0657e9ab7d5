import { once } from 'node:events';
import { createRequire } from 'node:module';
import { type AddressInfo, connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { askModel } from '../../../activities/models/ask-model.ts';
import { connectionError } from '../../../activities/models/connection-error.ts';
import { serveScriptedModel } from '../../../infra/scripted-model.ts';
import {
  answering,
  completion,
  endpointAt,
  failureFrom,
  listen,
  opening,
  replyFrom,
  scripted,
} from './model-server.ts';

const hello = JSON.stringify(completion({ content: 'hello' }).body);

afterEach(() => void vi.unstubAllEnvs());

test('a stopped server is unreachable, and answers again once it is back', async () => {
  const first = await serveScriptedModel(() => ({ text: 'first' }));
  const endpoint = endpointAt(first.baseUrl);
  await replyFrom(endpoint);
  await first.close();
  expect(await failureFrom(endpoint)).toMatchObject({
    kind: 'unreachable',
    message: expect.stringContaining('REFUSED'),
  });
  onTestFinished((await serveScriptedModel(() => ({ text: 'second' }), { port: first.port })).close);
  expect((await replyFrom(endpoint)).parts).toEqual([{ type: 'text', text: 'second' }]);
});

test('a name that does not resolve is an outage, and a bad certificate is not', () => {
  const kindOf = (code: string): string => connectionError(Object.assign(new Error(''), { code })).kind;
  expect(['ENOTFOUND', 'EAI_AGAIN', 'CERT_HAS_EXPIRED'].map(kindOf)).toEqual([
    'unreachable',
    'unreachable',
    'rejected',
  ]);
});

test('a connection that is dropped before any answer is unreachable', async () => {
  const baseUrl = await listen((request) => request.socket.destroy());
  expect((await failureFrom(endpointAt(baseUrl))).kind).toBe('unreachable');
});

test('an answer that breaks off is transient', async () => {
  const baseUrl = await listen((request, response) => {
    request
      .resume()
      .on('end', () => response.writeHead(200, { 'content-length': 99 }).write('{', () => request.socket.end()));
  });
  expect((await failureFrom(endpointAt(baseUrl))).kind).toBe('transient');
});

test('a server that drops connections it has used never looks like an outage', async () => {
  const used = new WeakSet();
  const baseUrl = await listen(({ socket }, response) => {
    if (used.has(socket)) socket.destroy();
    else response.setHeader('connection', 'keep-alive').end(hello);
    used.add(socket);
  });
  for (let call = 0; call < 4; call++) expect((await replyFrom(endpointAt(baseUrl))).parts).toHaveLength(1);
});

test('https to a plain HTTP port is rejected, not waited for', async () => {
  const baseUrl = await listen((_, response) => response.end(hello));
  expect((await failureFrom(endpointAt(baseUrl.replace('http', 'https')))).kind).toBe('rejected');
});

test('a redirect is reported and not followed', async () => {
  const elsewhere = await answering(completion({ content: 'hello' }));
  const location = `${elsewhere.endpoint.provider.baseUrl}/chat/completions`;
  const { endpoint } = await answering({ status: 307, headers: { location } });
  expect(await failureFrom(endpoint)).toMatchObject({ kind: 'rejected', message: expect.stringContaining(location) });
  expect(elsewhere.requests).toEqual([]);
});

test("the provider's timeout ends a request, and the server sees the client go", async () => {
  let seen: AbortSignal | undefined;
  const endpoint = await scripted(
    async ({ signal }) => {
      seen = signal;
      await once(signal, 'abort');
      return {};
    },
    { timeoutSeconds: 1 },
  );
  expect(await failureFrom(endpoint)).toMatchObject({ kind: 'transient', message: expect.stringContaining('1 s') });
  await expect.poll(() => seen?.aborted).toBe(true);
});

test("slow headers and a slow body outlast the HTTP client's own limit of five minutes", async () => {
  const undiciClock: { tick(ms: number): void } = createRequire(import.meta.url)('undici/lib/util/timers.js');
  const passAnHour = async (): Promise<void> => {
    await sleep(50);
    for (let minutes = 0; minutes < 60; minutes++) undiciClock.tick(60_000);
  };
  const baseUrl = await listen(async (_, response) => {
    await passAnHour();
    response.write(hello.slice(0, 9));
    await passAnHour();
    response.end(hello.slice(9));
  });
  expect((await replyFrom(endpointAt(baseUrl))).parts).toEqual([{ type: 'text', text: 'hello' }]);
});

test('an abort rejects with its reason', async () => {
  const controller = new AbortController();
  const endpoint = endpointAt(await listen(() => controller.abort(new Error('cancelled'))));
  await expect(askModel({ endpoint, messages: opening, tools: [], signal: controller.signal })).rejects.toThrow(
    'cancelled',
  );
});

test('the proxy in the environment carries requests, except those to loopback', async () => {
  const endpoint = await scripted(() => ({ text: 'hello' }));
  const tunnels: string[] = [];
  const proxy = createServer(async (client) => {
    tunnels.push(
      String(await once(client, 'data'))
        .split(' ', 2)
        .join(' '),
    );
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(connect(Number(new URL(endpoint.provider.baseUrl).port), '127.0.0.1')).pipe(client);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  for (const name of ['http_proxy', 'https_proxy'])
    vi.stubEnv(name, `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`);
  vi.stubEnv('no_proxy', '');

  await replyFrom(endpoint);
  expect(tunnels).toEqual([]);
  await replyFrom(endpointAt('http://models.invalid:81/v1'));
  await failureFrom(endpointAt('https://models.invalid/v1'));
  expect(tunnels).toEqual(['CONNECT models.invalid:81', 'CONNECT models.invalid:443']);
});
