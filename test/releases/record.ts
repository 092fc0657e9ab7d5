/** `npm run release:record` stores what this version of Proctor leaves behind, for every later one to open. */
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { onTestFinished, test } from 'vitest';
import { packageRoot, version } from '../../activities/package-root.ts';
import { experimentEnded } from '../support/experiments.ts';
import { saveHistories } from '../support/histories.ts';
import { databases } from '../support/postgres.ts';
import { yearly } from '../support/schedules.ts';
import { linesCheck } from '../support/scripts.ts';
import { TestService, until } from '../support/service.ts';
import { providerKey, script } from './scenario.ts';

const folder = join(import.meta.dirname, version);
const secret = 'the-secret-of-a-recorded-installation';

function write(path: string, content: string) {
  mkdirSync(join(folder, path, '..'), { recursive: true });
  writeFileSync(join(folder, path), content);
}

test(`release ${version}`, { timeout: 300_000 }, async () => {
  // pg_dump has to be as new as its server, which the embedded one rules out.
  const database = await databases.find(({ name }) => name === 'Postgres').open();
  const env = { PROCTOR_DATABASE_URL: database.url, PROCTOR_SECRET: secret, PROCTOR_CONCURRENCY: '8' };
  const service = await TestService.start({ ...env, PROCTOR_SANDBOX: 'bubblewrap' });
  const { client } = service;
  let stalled: number | null = null;
  const stallsAtTurn3 = (request) => {
    if (stalled === null || request.turn < 3) return script(request);
    stalled += 1;
    return new Promise(() => {});
  };
  const { name: model, server } = await service.model(stallsAtTurn3, { apiKey: providerKey });
  onTestFinished(async () => {
    await service.kill({ tree: true });
    await Promise.all([server.close(), database.stop()]);
    service.remove();
  });

  const task = await service.task({ checks: [linesCheck(4)] }, { 'workspace/notes.md': 'Ünïcode, and a NUL: \0\n' });
  const arms = { floor: { agent: 'nothing' }, agent: { model } };
  const experiment = (name: string) => ({ name, tasks: [task], arms });
  const ended = [await service.run({ task, model, harness: 'parallel', judge: { every: 2 } })];
  const { id: decided } = await experimentEnded(service, (await client.experiments.submit(experiment('decided'))).id);
  await client.schedules.put('yearly', { cron: yearly, experiment: experiment('yearly') });
  const { token } = await client.tokens.add('reader');

  stalled = 0;
  const running = [await service.submit({ task, model }), await service.submit({ task, model, harness: 'parallel' })];
  const paused = await service.submit({ task, model });
  const { id: undecided } = await client.experiments.submit(experiment('undecided'));
  await until(async () => stalled === 4 && (await client.experiments.get(undecided)).ledger.scored === 1);
  await client.control(paused, 'intervene', { message: 'Mind the order.' });
  await client.control(paused, 'pause');
  await service.event(paused, 'paused');

  const answers = {};
  for (const path of [
    ...ended.flatMap(({ id }) => ['', '/events?limit=1000', '/changes'].map((part) => `/v1/runs/${id}${part}`)),
    ...['', '/report'].map((part) => `/v1/experiments/${decided}${part}`),
    `/v1/tasks/${task}`,
  ])
    answers[path] = await (
      await fetch(service.file.url + path, { headers: { authorization: `Bearer ${token}` } })
    ).json();

  rmSync(folder, { recursive: true, force: true });
  const facts = { modelUrl: server.baseUrl, token, ended: ended[0].id, running, paused, undecided, answers };
  write('facts.json', `${JSON.stringify(facts, null, 1)}\n`);
  write('home/secret', `${secret}\n`);
  cpSync(join(service.path, 'worker'), join(folder, 'home/worker'));
  cpSync(join(packageRoot, 'openapi.json'), join(folder, 'openapi.json'));
  await service.json(['export', ended[0].id, '--out', join(folder, 'export')]);
  const temporal = service.temporal();
  for (const [name, id] of Object.entries({ monolithic: running[0], parallel: running[1], paused }))
    await saveHistories(temporal, id, join(folder, 'histories', name), 'run');
  await saveHistories(temporal, undecided, join(folder, 'histories/experiment'), 'experiment');

  const dump = execFileSync('pg_dump', ['--column-inserts', '--no-owner', '--no-privileges', database.url]).toString();
  // Only psql knows the lines that begin with a backslash.
  write('database.sql', dump.replace(/^(\\|--).*\n|^\n/gm, '').replaceAll(`'${hostname()}'`, "'a-host'"));
});
