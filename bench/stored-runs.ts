// Runs that are made in the database from one real run, since making them all would take hours.
import { join } from 'node:path';
import { getTableColumns, type SQL, sql } from 'drizzle-orm';
import type { PgColumn, PgTable } from 'drizzle-orm/pg-core';
import { pino } from 'pino';
import { packageRoot } from '../activities/package-root.ts';
import type { RunEvent } from '../core/events.ts';
import { type Database, openDatabase } from '../db/database.ts';
import { RunLog } from '../db/run-log.ts';
import { getRun, insertRun } from '../db/runs.ts';
import { events, heads, runs } from '../db/schema.ts';
import type { Config } from '../infra/config.ts';
import { startPostgres } from '../infra/postgres.ts';
import { stopAnyService } from './service.ts';

const runsPerStatement = 2000;

export const syntheticId = (number: number): string => `synthetic-${number}`;

/** Stops the service, whose database only one process can have open. */
export async function withDatabase<T>(config: Config, use: (db: Database) => Promise<T>): Promise<T> {
  await stopAnyService(config);
  const postgres = await startPostgres(config, pino({ level: 'silent' }));
  try {
    const { db, close } = await openDatabase(postgres.pool, join(packageRoot, 'db/migrations'));
    return await use(db).finally(close);
  } finally {
    await postgres.stop();
  }
}

/** Copies the run `original` but not its snapshots, until `total` runs are stored. */
export async function fillWithCopies(
  db: Database,
  original: string,
  total: number,
  { withLogs = true } = {},
): Promise<void> {
  const id = sql`'synthetic-' || number`;
  const definition = sql`replace(${runs.definition}::text, ${original}, ${id})::json`;
  for (let first = (await db.$count(runs)) + 1; first <= total; first += runsPerStatement) {
    const numbers = sql`generate_series(${first}::int, ${Math.min(first + runsPerStatement - 1, total)}::int) number`;
    const copy = async (table: PgTable, owner: PgColumn, changes: Record<string, SQL> = {}): Promise<void> => {
      const columns = Object.values(getTableColumns(table)).filter(({ columnType }) => !columnType.includes('Serial'));
      const names = columns.map(({ name }) => sql.identifier(name));
      const values = columns.map((column) => (column === owner ? id : (changes[column.name] ?? column)));
      await db.execute(sql`
        insert into ${table} (${sql.join(names, sql`, `)})
        select ${sql.join(values, sql`, `)} from ${table}, ${numbers} where ${owner} = ${original} order by number`);
    };
    await copy(runs, runs.id, { definition, idempotency_key: sql`null` });
    await copy(heads, heads.runId);
    if (withLogs) await copy(events, events.runId);
    // The embedded database has no process of its own to trim its write-ahead log.
    await db.execute(sql`checkpoint`);
  }
  // As the service does every few minutes.
  await db.execute(sql`vacuum (analyze)`);
}

/** A run whose turns, with their checkpoints, are those of `id` over and over. */
export async function lengthen(db: Database, id: string, turns: number): Promise<string> {
  const { definition, status } = await getRun(db, id);
  const real = await RunLog.readEvents(db, id);
  const [start, end] = [
    real.findIndex(({ type }) => type === 'reply'),
    real.findIndex(({ type }) => type === 'session_ended'),
  ];
  const shifted = (event: RunEvent, by: number): RunEvent => ({
    ...event,
    ...('turn' in event && { turn: event.turn + by }),
    ...('runTurn' in event && { runTurn: event.runTurn + by }),
  });
  const rounds = Array.from({ length: turns / status.turn }, (_, round) =>
    real.slice(start, end).map((event) => shifted(event, round * status.turn)),
  );
  const log = [...real.slice(0, start), ...rounds.flat(), ...real.slice(end)].map((event, index) => ({
    key: null,
    event: { ...event, seq: index + 1 },
  }));
  await insertRun(db, { ...definition, id: `${id}-long` }, { idempotencyKey: null, requestHash: '' }, log);
  return `${id}-long`;
}
