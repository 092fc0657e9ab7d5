import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { pino } from 'pino';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { loadConfig } from '../../infra/config.ts';
import { startPostgres } from '../../infra/postgres.ts';
import { serveScriptedModel } from '../../infra/scripted-model.ts';
import { providerKey, releases, script } from '../releases/scenario.ts';
import { roleOf } from '../support/cast.ts';
import { experimentEnded } from '../support/experiments.ts';
import { backends } from '../support/home.ts';
import { userMessages } from '../support/scripts.ts';
import { TestService } from '../support/service.ts';

const bubblewrap = backends.find(({ name }) => name === 'bubblewrap');

async function restore(service: TestService, dump: string) {
  const postgres = await startPostgres(loadConfig(service.env), pino({ level: 'silent' }));
  const client = new pg.Client(postgres.pool);
  await client.connect();
  await client.query(dump).finally(() => client.end().then(postgres.stop));
}

// A history cannot be loaded into a server, so `replay.test.ts` replays those, and here the runs go on from their logs.
describe.skipIf(!bubblewrap).each(releases)('what release $name stored', ({ folder }) => {
  const read = (name: string) => readFileSync(join(folder, name), 'utf8');
  const facts = JSON.parse(read('facts.json'));
  const service = new TestService(bubblewrap?.env);
  const requests = [];

  beforeAll(async () => {
    const model = await serveScriptedModel((request) => requests.push(request) && script(request));
    cpSync(join(folder, 'home'), service.path, { recursive: true });
    await restore(service, read('database.sql').replaceAll(facts.modelUrl, model.baseUrl));
    facts.answers = JSON.parse(JSON.stringify(facts.answers).replaceAll(facts.modelUrl, model.baseUrl));
    await service.start();
    return model.close;
  });
  afterAll(() => service.dispose());

  test('gives the answers that it gave then, to a token of that time', async () => {
    const headers = { authorization: `Bearer ${facts.token}` };
    for (const [path, answer] of Object.entries(facts.answers))
      expect(await (await fetch(service.file.url + path, { headers })).json(), path).toMatchObject(answer);
    expect((await service.client.schedules.list()).items).toMatchObject([{ name: 'yearly' }]);
  });

  test('goes on with its runs in mid-flight, and buys no turn again', async () => {
    expect((await service.client.run(facts.paused)).state).toBe('paused');
    await service.client.control(facts.paused, 'resume');

    for (const id of [...facts.running, facts.paused]) expect((await service.ended(id)).score.percent).toBe(100);
    expect((await experimentEnded(service, facts.undecided)).ledger).toMatchObject({ planned: 2, scored: 2 });
    expect((await service.client.experiments.report(facts.undecided)).arms).toMatchObject([{ mean: 0 }, { mean: 1 }]);
    const turnsOf = (role: string) => requests.filter((request) => roleOf(request) === role).map(({ turn }) => turn);
    expect(['planner', 'first', 'second'].map(turnsOf)).toEqual([[], [], [3, 4]]);
    expect(turnsOf('main').sort()).toEqual([3, 3, 3, 4, 4, 4, 5, 5, 5]);
    expect(requests.flatMap(userMessages).join()).toContain('Mind the order.');
    expect(new Set(requests.map(({ headers }) => headers.authorization))).toEqual(new Set([`Bearer ${providerKey}`]));
  });

  test('has an export that another installation imports, and grades again', async () => {
    const other = await TestService.start(bubblewrap.env);
    onTestFinished(() => other.dispose());

    await other.json(['import', join(folder, 'export')]);

    const { score, usage, setup, key } = facts.answers[`/v1/runs/${facts.ended}`];
    expect(await other.client.run(facts.ended)).toMatchObject({ score, usage, setup, key });
    expect((await other.json(['regrade', facts.ended])).score.percent).toBe(100);
  });
});
