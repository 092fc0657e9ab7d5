import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { packageRoot } from '../../activities/package-root.ts';
import type { RunDefinition } from '../../core/run.ts';
import type { Task } from '../../core/tasks/task.ts';
import { type Database, type OpenDatabase, openDatabase } from '../../db/database.ts';
import { RunLog } from '../../db/run-log.ts';
import { insertRun } from '../../db/runs.ts';
import { saveTask } from '../../db/tasks.ts';
import type { DatabaseKind, TestDatabase } from '../support/postgres.ts';

export const migrationsFolder = join(packageRoot, 'db/migrations');

export interface DatabaseBed {
  readonly db: Database;
  /** Closes the pool and opens it again, as a restart of the service does. */
  reopen(): Promise<{ before: string; after: string }>;
}

/** One migrated database for all the tests of the enclosing `describe`. */
export function useDatabase(kind: DatabaseKind): DatabaseBed {
  let server: TestDatabase;
  let open: OpenDatabase;
  beforeAll(async () => {
    server = await kind.open();
    open = await openDatabase(server.pool, migrationsFolder);
  });
  afterAll(async () => {
    await open?.close();
    await server?.stop();
  });
  return {
    get db() {
      return open.db;
    },
    async reopen() {
      const before = open.installation;
      await open.close();
      open = await openDatabase(server.pool, migrationsFolder);
      return { before, after: open.installation };
    },
  };
}

interface RunFacts {
  task?: { name: string; digest: string };
  provider?: string | null;
  judge?: string;
  parent?: RunDefinition['parent'];
}

/** Stores the task, and gives a run of it that has only the fields which the queries read. */
export async function draftRun(db: Database, facts: RunFacts = {}): Promise<RunDefinition> {
  const { task = { name: 'task', digest: 'digest' }, provider = null, judge, parent = null } = facts;
  await saveTask(db, task as Task, []);
  const provenance = { provider, judge: judge ? { provider: judge } : null };
  return { id: `run-${randomUUID()}`, task, setup: 'setup', key: 'key', parent, provenance } as RunDefinition;
}

/** Stores a new run, and gives its empty log. */
export async function addRun(db: Database, facts?: RunFacts): Promise<RunLog> {
  const run = await draftRun(db, facts);
  await insertRun(db, run, { idempotencyKey: null, requestHash: 'hash' });
  return new RunLog(db, run.id);
}

export function times<T>(length: number, make: (index: number) => T): T[] {
  return Array.from({ length }, (_, index) => make(index));
}
