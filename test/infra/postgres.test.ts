import { once } from 'node:events';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { PGlite } from '@electric-sql/pglite';
import getPort from 'get-port';
import pg from 'pg';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ConflictError, UnavailableError } from '../../core/errors.ts';
import type { Config } from '../../infra/config.ts';
import { durableOptions } from '../../infra/embedded/durable-pglite.ts';
import { type Maintenance, type Postgres, startPostgres } from '../../infra/postgres.ts';
import { freshConfig, patiently, temporaryFolder, watchServers } from './support.ts';

const ignore = (): void => undefined;

async function start(
  config: Config,
  maintenance?: Maintenance,
): Promise<{ postgres: Postgres; pool: pg.Pool; latestPid(): number }> {
  const { log, latestPid } = watchServers();
  const postgres = await startPostgres(config, log, maintenance);
  const pool = new pg.Pool(postgres.pool).on('error', ignore);
  onTestFinished(() => pool.end().then(postgres.stop));
  return { postgres, pool, latestPid };
}

async function idsIn(pool: pg.Pool): Promise<number[]> {
  return (await pool.query<{ id: number }>('select id from notes order by id')).rows.map(({ id }) => id);
}

test('a killed database comes back on the same socket with every acknowledged row', async () => {
  const { pool, latestPid } = await start(freshConfig());
  await pool.query('create table notes (id serial, body text)');
  const acknowledged: number[] = [];
  const writeUntilRefused = async (): Promise<never> => {
    for (;;) {
      const { rows } = await pool.query('insert into notes (body) values ($1) returning id', ['x'.repeat(2000)]);
      acknowledged.push(rows[0].id);
    }
  };

  for (let kill = 0; kill < 3; kill++) {
    const before = acknowledged.length;
    const writing = writeUntilRefused().catch(ignore);
    await vi.waitUntil(() => acknowledged.length > before + 20, patiently);
    process.kill(latestPid(), 'SIGKILL');
    await writing;
    expect(await vi.waitFor(() => idsIn(pool), patiently)).toEqual(expect.arrayContaining(acknowledged));
  }
});

test('a client that dies at any point of a transaction is rolled back, and the next one works', async () => {
  const { postgres, pool } = await start(freshConfig());
  await pool.query('create table notes (id int primary key)');
  const sendWithoutSync = async ({ connection }: pg.Client, text: string): Promise<void> => {
    connection.parse({ name: '', text, types: [] }, false);
    connection.bind({}, false);
    connection.execute({}, false);
    await new Promise((resolve) => connection.stream.write('', resolve));
  };
  const lastActs: ((client: pg.Client) => Promise<unknown>)[] = [
    (client) => client.query('begin; insert into notes values (-1)'),
    (client) => client.query('begin; select 1/0').catch(ignore),
    (client) => sendWithoutSync(client, 'insert into notes values (-1)'),
    (client) => sendWithoutSync(client, 'not a statement'),
    (client) => client.query('begin; insert into notes values (-1)').then(() => sendWithoutSync(client, 'nonsense')),
  ];

  for (const [index, lastAct] of lastActs.entries()) {
    const client = new pg.Client(postgres.pool).on('error', ignore);
    await client.connect();
    await lastAct(client);
    await sleep(30);
    client.connection.stream.destroy();
    await pool.query('insert into notes values ($1)', [index]);
  }
  expect(await idsIn(pool)).toEqual([0, 1, 2, 3, 4]);
});

test('maintenance runs between transactions and queries, never inside one', async () => {
  const { pool } = await start(freshConfig(), { checkpointMs: 10, vacuumMs: 10 });
  await pool.query('create table notes (id int, body bytea)');
  const vacuums = async (): Promise<number> =>
    (await pool.query(`select pg_stat_get_vacuum_count('notes'::regclass)::int as count`)).rows[0].count;
  // Large enough to arrive in pieces, with room for another client's turn between them.
  const body = Buffer.alloc(1_000_000);

  for (let id = 0; id < 4; id++) {
    await pool.query('insert into notes values ($1, $2)', [id, body]);
    await pool.query('begin');
    await pool.query('insert into notes values (-1)');
    await sleep(50);
    await pool.query('rollback');
  }
  expect(await idsIn(pool)).toEqual([0, 1, 2, 3]);
  await expect.poll(vacuums, patiently).toBeGreaterThan(0);
});

test('a data folder too deep for a socket works, and nobody else can open it meanwhile', async () => {
  const config = freshConfig({ home: join(temporaryFolder(), 'deep'.repeat(30)) });
  const { pool } = await start(config);
  await expect(startPostgres(config, watchServers().log)).rejects.toThrow(ConflictError);
  expect((await pool.query('select 1 as one')).rows).toEqual([{ one: 1 }]);
});

test('a kill while the database is being created leaves nothing half-made', async () => {
  const config = freshConfig();
  const { log, latestPid } = watchServers();
  const watcher = fs.watch(config.home);
  onTestFinished(() => watcher.close());
  const starting = startPostgres(config, log);
  while (!fs.existsSync(join(config.home, 'postgres.drafts'))) await once(watcher, 'change');
  await sleep(20);
  process.kill(latestPid(), 'SIGKILL');
  await expect(starting).rejects.toThrow(/did not start: it was ended by SIGKILL/);

  const { pool } = await start(config);
  expect((await pool.query('select 1 as one')).rows).toEqual([{ one: 1 }]);
});

test('a commit reaches the real fsync', async () => {
  const config = freshConfig();
  await (await startPostgres(config, watchServers().log)).stop();
  const fsync = vi.spyOn(fs, 'fsyncSync');
  syncBuiltinESMExports();
  const database = await PGlite.create(durableOptions(join(config.home, 'postgres')));
  onTestFinished(() => database.close());

  await database.exec('create table notes (id int); begin; insert into notes values (1)');
  fsync.mockClear();
  await database.exec('commit');
  expect(fsync).toHaveReturned();
});

test('an external database that does not answer is named, and its password is not', async () => {
  const address = `127.0.0.1:${await getPort()}`;
  const starting = startPostgres(
    freshConfig({ databaseUrl: `postgres://me:hunter2@${address}/db` }),
    watchServers().log,
  );
  await expect(starting).rejects.toThrow(UnavailableError);
  await expect(starting).rejects.toThrow(new RegExp(`^(?!.*hunter2)Postgres at ${address} `));
});
