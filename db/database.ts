import { randomBytes } from 'node:crypto';
import { DrizzleQueryError, sql } from 'drizzle-orm';
import { drizzle, type NodePgQueryResultHKT } from 'drizzle-orm/node-postgres';
import { migrate } from 'drizzle-orm/node-postgres/migrator';
import type { PgDatabase } from 'drizzle-orm/pg-core';
import pg from 'pg';
import { defaultProviders } from '../core/default-providers.ts';
import { installation, providers } from './schema.ts';

/** The pool or a transaction. The embedded pool has one connection, so inside a transaction use only the transaction. */
export type Database = PgDatabase<NodePgQueryResultHKT>;

export interface OpenDatabase {
  db: Database;
  installation: string;
  close(): Promise<void>;
}

export async function openDatabase(config: pg.PoolConfig, migrationsFolder: string): Promise<OpenDatabase> {
  const pool = new pg.Pool(config);
  // A dropped connection also fails its query, which is where it is handled. Unheard, it would end the process.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  const db = drizzle(pool);
  try {
    await migrateInTurn(db, migrationsFolder);
    return { db, installation: await install(db), close: () => pool.end() };
  } catch (error) {
    await pool.end();
    throw error;
  }
}

/** Reads that must agree with each other, whatever is committed between them. */
export function inOneView<T>(db: Database, read: (tx: Database) => Promise<T>): Promise<T> {
  return db.transaction(read, { isolationLevel: 'repeatable read', accessMode: 'read only' });
}

/** Processes that start together would each create the same tables. The migrator's own commit ends the lock. */
function migrateInTurn(db: Database, migrationsFolder: string): Promise<void> {
  return db.transaction(async (tx) => {
    await tx.execute(sql`select pg_advisory_xact_lock(hashtext('proctor migrations'))`);
    await migrate(tx, { migrationsFolder });
  });
}

/** Seeds the providers once only, so that one which the user removed stays removed. */
function install(db: Database): Promise<string> {
  return db.transaction(async (tx) => {
    const id = randomBytes(6).toString('hex');
    const created = await tx.insert(installation).values({ id }).onConflictDoNothing().returning();
    if (created.length > 0) {
      await tx.insert(providers).values(defaultProviders.map((definition) => ({ key: definition.key, definition })));
    }
    const [row] = await tx.select().from(installation);
    return row?.id ?? id;
  });
}

/** Drizzle's own message quotes the query's parameters, which can be megabytes of transcript. */
export function withoutQuery(error: unknown): unknown {
  return error instanceof DrizzleQueryError ? error.cause : error;
}

/** Whether the database went away, as opposed to refusing the query. */
export function isOutage(error: unknown): boolean {
  const cause = withoutQuery(error);
  // Classes 08, 53 and 57 are connection faults, exhausted resources and shutdowns; 25P03 ends a transaction that stalled.
  if (cause instanceof pg.DatabaseError) return /^(08|53|57|25P03)/.test(cause.code ?? '');
  if (error instanceof DrizzleQueryError) return true;
  // Drizzle does not wrap the failure to get a connection for a transaction.
  return error instanceof Error && /^(connect E|Connection terminated)/.test(error.message);
}
