import { describe, expect, test } from 'vitest';
import { Client } from '../../api/client.ts';
import { bash, turns } from '../support/scripts.ts';
import { serviceForFile } from '../support/service.ts';

const service = serviceForFile();

const send = (token: string, method: string, path: string) =>
  fetch(service.file.url + path, { method, headers: { authorization: `Bearer ${token}` } });

describe('a read-only token', () => {
  test('is refused by every route that changes or spends, and by no other', async () => {
    const { token } = await service.json(['tokens', 'add', 'colleague']);
    const { paths } = await (await fetch(`${service.file.url}/openapi.json`)).json();
    const exceptions = [];
    for (const [path, methods] of Object.entries(paths)) {
      for (const method of Object.keys(methods)) {
        const { status } = await send(token, method.toUpperCase(), path);
        expect(status).not.toBe(401);
        if ((status === 403) === (method === 'get')) exceptions.push(`${method} ${path} ${status}`);
      }
    }
    expect(exceptions.toSorted()).toEqual(['get /v1/tokens 403', 'post /v1/comparisons 400']);
  });

  test('is shown once, keeps its name to itself, and ends when it is removed', async () => {
    const { token } = await service.client.tokens.add('ci');
    const reader = new Client(service.file.url, token);
    expect((await reader.runs()).next).toBeNull();
    await expect(reader.stopService()).rejects.toThrow('this token can only read');
    expect(JSON.stringify(await service.client.tokens.list())).not.toContain(token);
    await expect(service.client.tokens.add('ci')).rejects.toThrow('there is a token "ci" already');
    await expect(service.client.tokens.add('a b')).rejects.toThrow('must be up to 64 letters');

    await service.client.tokens.remove('ci');
    const refused = await send(token, 'GET', '/v1/runs');
    expect([refused.status, await refused.text()]).toEqual([401, expect.stringContaining('was revoked')]);
    await expect(service.client.tokens.remove('ci')).rejects.toThrow('there is no token "ci"');
  });
});

test('a run shows in the metrics, and in the log under its id but without its transcript', async () => {
  const reply = { ...bash('echo words-of-the-agent'), usage: { input: 900, output: 100 } };
  const model = await service.model(turns(reply));
  const { id, spent } = await service.run({ model: model.name });

  const text = await (await send(service.token, 'GET', '/metrics')).text();
  const series = Object.fromEntries([...text.matchAll(/^(proctor_.*) (\S+)$/gm)].map(([, name, n]) => [name, +n]));
  expect(series).toMatchObject({
    'proctor_runs{state="finished"}': 1,
    'proctor_runs{state="queued"}': 0,
    'proctor_runs_ended_total{state="finished"}': 1,
    'proctor_events_total{type="reply"}': 2,
    'proctor_step_duration_seconds_count{step="askAgent"}': 2,
    'proctor_http_request_duration_seconds_count{method="POST",route="/v1/runs",status="202"}': 1,
    proctor_charged_tokens: spent.tokens,
    proctor_workers: 1,
  });
  expect(text).not.toContain(id);

  const lines = service.log.split('\n').flatMap((line) => (line.startsWith('{') ? JSON.parse(line) : []));
  const { worker } = await service.client.service();
  expect(lines.filter(({ runId }) => runId === id)).toMatchObject([
    { level: 'info', event: 'admitted', worker, time: expect.stringMatching(/^\d{4}-/) },
    { level: 'info', event: 'ended', msg: expect.stringMatching(/^finished/) },
  ]);
  expect(service.log).not.toContain('words-of-the-agent');
});
