import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createSecureServer } from 'node:http2';
import { join } from 'node:path';
import { pino } from 'pino';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { loadConfig } from '../../infra/config.ts';
import { startTemporal } from '../../infra/temporal.ts';
import { Home } from '../support/home.ts';
import { TestService } from '../support/service.ts';

const apiKey = 'key-for-temporal';
const home = new Home();
const file = (name: string) => join(home.scratch, name);
const stops = [];
const callers = new Set<string>();
let settings: Record<string, string>;

function selfSigned(name: string) {
  const output = ['-keyout', file(`${name}.key`), '-out', file(`${name}.crt`)];
  const subject = ['-subj', `/CN=${name}`, '-addext', `subjectAltName=DNS:${name}`];
  const isLeaf = ['-addext', 'basicConstraints=critical,CA:FALSE'];
  execFileSync('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', ...output, ...subject, ...isLeaf], {
    stdio: 'pipe',
  });
  return { key: readFileSync(file(`${name}.key`)), cert: readFileSync(file(`${name}.crt`)) };
}

/** The development server has no TLS, so a proxy in front of it asks for a certificate and a key. */
async function guard(address: string) {
  const upstream = connect(`http://${address}`).on('error', () => {});
  const options = { ...selfSigned('temporal.test'), ca: selfSigned('client').cert };
  const proxy = createSecureServer({ ...options, requestCert: true, rejectUnauthorized: true });
  proxy.on('stream', (stream, headers) => {
    stream.on('error', () => {});
    if (headers.authorization !== `Bearer ${apiKey}`) {
      const refusal = { 'content-type': 'application/grpc', 'grpc-status': '16', 'grpc-message': 'wrong key' };
      return stream.respond(refusal, { endStream: true });
    }
    callers.add(headers[':path'].split('/').at(-1));
    const call = upstream.request({ ...headers, ':scheme': 'http' }).on('error', () => stream.destroy());
    let trailers = null;
    call.on('trailers', (given) => (trailers = given));
    call.on('response', (answer) => {
      if (stream.destroyed) return;
      if ('grpc-status' in answer) return stream.respond(answer, { endStream: true });
      stream.respond(answer, { waitForTrailers: true });
      call.pipe(stream.on('wantTrailers', () => stream.sendTrailers(trailers ?? {})));
    });
    stream.on('close', () => call.close()).pipe(call);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  stops.push(() => [proxy.close(), upstream.destroy()]);
  return `127.0.0.1:${proxy.address().port}`;
}

beforeAll(async () => {
  const temporal = await startTemporal(loadConfig(home.env), pino({ level: 'silent' }));
  stops.push(temporal.stop);
  const admin = new TestService();
  admin.file = { temporalAddress: temporal.address };
  await admin.temporalCli('operator', 'namespace', 'create', '--namespace', 'benchmarks');
  admin.remove();
  settings = {
    TEMPORAL_ADDRESS: await guard(temporal.address),
    TEMPORAL_NAMESPACE: 'benchmarks',
    TEMPORAL_API_KEY: apiKey,
    TEMPORAL_TLS_SERVER_NAME: 'temporal.test',
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: file('temporal.test.crt'),
    TEMPORAL_TLS_CLIENT_CERT_DATA: readFileSync(file('client.crt'), 'utf8'),
    TEMPORAL_TLS_CLIENT_KEY_PATH: file('client.key'),
  };
});
afterAll(async () => {
  for (const stop of stops.toReversed()) await stop();
  home.remove();
});

test('a run goes through a namespace that takes mutual TLS and an API key', async () => {
  const service = await TestService.start({ ...settings, PROCTOR_TEMPORAL_UI_URL: 'https://temporal.test/' });
  try {
    expect((await service.run({ agent: 'nothing' })).score.percent).toBe(100);
    expect([...callers]).toEqual(expect.arrayContaining(['StartWorkflowExecution', 'RespondActivityTaskCompleted']));
    const described = await service.client.service();
    expect(described.temporal).toMatchObject({ namespace: 'benchmarks', uiUrl: 'https://temporal.test' });
    expect(JSON.stringify(described) + service.log).not.toContain(apiKey);
  } finally {
    await service.dispose();
  }
});

test.each([
  [{ TEMPORAL_API_KEY: 'another' }, /wrong key/],
  [{ TEMPORAL_TLS_SERVER_CA_CERT_PATH: '' }, /self-signed certificate/],
  [{ TEMPORAL_TLS_SERVER_NAME: 'other.test' }, /does not match/],
  [{ TEMPORAL_TLS: 'false' }, /cannot be used/],
  [{ TEMPORAL_TLS: 'perhaps' }, /TEMPORAL_TLS must be true or false/],
  [{ TEMPORAL_TLS_CLIENT_KEY_PATH: '' }, /together, or neither/],
  [{ TEMPORAL_TLS_CLIENT_KEY_PATH: '/absent.key' }, /TEMPORAL_TLS_CLIENT_KEY_PATH cannot be read/],
  [{ TEMPORAL_TLS_CLIENT_KEY_DATA: 'key' }, /are both set/],
])('with %o it is refused at the start', async (change, message) => {
  const starting = async () => startTemporal(loadConfig({ ...settings, ...change }), pino({ level: 'silent' }));
  await expect(starting).rejects.toThrow(message);
});
