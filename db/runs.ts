import { and, arrayContains, desc, eq, inArray, lt, type SQL, sql } from 'drizzle-orm';
import { NotFoundError } from '../core/errors.ts';
import type { StoredEvent } from '../core/events.ts';
import type { RunDefinition } from '../core/run.ts';
import {
  applyEvent,
  initialStatus,
  type RunState,
  type RunStatus,
  stateOf,
  unfinishedStates,
} from '../core/run-status.ts';
import { copyBlobs } from './blobs.ts';
import type { Database } from './database.ts';
import { requireSnapshots } from './pruning.ts';
import { events, heads, runs, tasks } from './schema.ts';
import { isTask } from './tasks.ts';

export interface StoredRun {
  definition: RunDefinition;
  status: RunStatus;
  requestHash: string;
}

export interface Submission {
  idempotencyKey: string | null;
  requestHash: string;
}

const eventsPerQuery = 200;

/**
 * Stores nothing, and returns false, if the idempotency key is taken. A run with a parent, or a retry, begins with `log`,
 * and gets its own copy of the snapshots of the run that it comes from.
 */
export function insertRun(
  db: Database,
  definition: RunDefinition,
  submission: Submission,
  log: readonly StoredEvent[] = [],
): Promise<boolean> {
  const { id, task, setup, key, experiment, provenance, parent, retryOf } = definition;
  const asked = parent?.kind === 'regrade' ? [] : [provenance, provenance.judge];
  const providers = asked.flatMap((model) => model?.provider ?? []);
  const indexed = {
    taskDigest: task.digest,
    setup,
    key,
    experimentId: experiment?.id,
    arm: experiment?.arm,
    providers,
  };
  return db.transaction(async (tx) => {
    const created = await tx
      .insert(runs)
      .values({ id, ...indexed, definition, ...submission })
      .onConflictDoNothing({ target: runs.idempotencyKey })
      .returning({ id: runs.id });
    if (created.length === 0) return false;
    const status = log.map(({ event }) => event).reduce(applyEvent, initialStatus);
    await tx.insert(heads).values({ runId: id, seq: log.length, state: stateOf(status), place: status.place, status });
    const rows = log.map((entry) => ({ runId: id, seq: entry.event.seq, ...entry }));
    while (rows.length > 0) await tx.insert(events).values(rows.splice(0, eventsPerQuery));
    const source = retryOf ?? parent?.id;
    if (source && log.length > 0) {
      await requireSnapshots(tx, source);
      await copyBlobs(tx, source, id);
    }
    return true;
  });
}

function selectRuns(db: Database, where: SQL | undefined, limit: number): Promise<StoredRun[]> {
  return db
    .select({ definition: runs.definition, status: heads.status, requestHash: runs.requestHash })
    .from(runs)
    .innerJoin(heads, eq(heads.runId, runs.id))
    .where(where)
    .orderBy(desc(runs.position))
    .limit(limit);
}

export async function getRun(db: Database, id: string): Promise<StoredRun> {
  const [run] = await selectRuns(db, eq(runs.id, id), 1);
  if (!run) throw new NotFoundError(`there is no run "${id}"; list them with: proctor runs`);
  return run;
}

export async function findSubmittedRun(db: Database, idempotencyKey: string): Promise<StoredRun | undefined> {
  return (await selectRuns(db, eq(runs.idempotencyKey, idempotencyKey), 1))[0];
}

export interface RunFilter {
  state?: RunState;
  /** A name or a digest. */
  task?: string;
  provider?: string;
  experiment?: string;
  /** The id of the last run on the page before. */
  after?: string;
  limit: number;
}

/** Newest first. */
export async function listRuns(db: Database, filter: RunFilter): Promise<StoredRun[]> {
  const { state, task, provider, experiment, after, limit } = filter;
  // An unknown run would otherwise read as the end of the list.
  if (after !== undefined) await getRun(db, after);
  // As values, not a subquery, or Postgres would go through all runs to find those of a rare task.
  const versions =
    task === undefined ? undefined : await db.select({ digest: tasks.digest }).from(tasks).where(isTask(task));
  const digests = versions?.map(({ digest }) => digest);
  const where = and(
    state && eq(heads.state, state),
    digests && inArray(runs.taskDigest, digests),
    usesProvider(provider),
    experiment === undefined ? undefined : eq(runs.experimentId, experiment),
    after === undefined ? undefined : lt(runs.position, sql`(select position from runs where id = ${after})`),
  );
  return selectRuns(db, where, limit);
}

export async function unfinishedRunIds(db: Database, { provider }: { provider?: string } = {}): Promise<string[]> {
  const rows = await db
    .select({ id: runs.id })
    .from(heads)
    .innerJoin(runs, eq(heads.runId, runs.id))
    .where(and(inArray(heads.state, unfinishedStates), usesProvider(provider)))
    .orderBy(runs.position);
  return rows.map((row) => row.id);
}

function usesProvider(provider: string | undefined): SQL | undefined {
  return provider === undefined ? undefined : arrayContains(runs.providers, [provider]);
}
