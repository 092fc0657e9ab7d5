import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { pino } from 'pino';
import { loadConfig } from '../../infra/config.ts';
import { startPostgres } from '../../infra/postgres.ts';

export interface TestDatabase {
  pool: pg.PoolConfig;
  /** For PROCTOR_DATABASE_URL; null when embedded. */
  url: string | null;
  stop(): Promise<void>;
}

export interface DatabaseKind {
  name: string;
  /** A new, empty database each time. */
  open(): Promise<TestDatabase>;
}

async function openEmbedded(): Promise<TestDatabase> {
  const home = await mkdtemp(join(tmpdir(), 'proctor-database-'));
  const postgres = await startPostgres({ ...loadConfig(), home, databaseUrl: null }, pino({ level: 'silent' }));
  return {
    pool: postgres.pool,
    url: null,
    async stop() {
      await postgres.stop();
      await rm(home, { recursive: true });
    },
  };
}

async function openReal(serverUrl: string): Promise<TestDatabase> {
  const administer = async (statement: string): Promise<void> => {
    const client = new pg.Client(serverUrl);
    await client.connect();
    await client.query(statement).finally(() => client.end());
  };
  const name = `proctor_test_${randomUUID().replaceAll('-', '')}`;
  await administer(`create database ${name}`);
  const url = Object.assign(new URL(serverUrl), { pathname: name }).href;
  return {
    pool: { connectionString: url, max: 8 },
    url,
    // Without force Postgres waits for connections that are closing; force would fail them with an error.
    stop: () => administer(`drop database ${name}`).catch(() => administer(`drop database ${name} with (force)`)),
  };
}

function realPostgres(): DatabaseKind[] {
  const serverUrl = process.env.PROCTOR_TEST_DATABASE_URL;
  if (serverUrl) return [{ name: 'Postgres', open: () => openReal(serverUrl) }];
  if (process.env.CI === 'true') throw new Error('CI must test on real Postgres; set PROCTOR_TEST_DATABASE_URL');
  console.warn('Tests on real Postgres are skipped; set PROCTOR_TEST_DATABASE_URL to run them.');
  return [];
}

/** For `describe.each`. */
export const databases: DatabaseKind[] = [{ name: 'PGlite', open: openEmbedded }, ...realPostgres()];
