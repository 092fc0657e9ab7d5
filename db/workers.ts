import { and, eq, exists, gt, inArray, isNull, lt, ne, not, notInArray, or, type SQL, sql } from 'drizzle-orm';
import { alias } from 'drizzle-orm/pg-core';
import { unfinishedStates } from '../core/run-status.ts';
import { freePlacesOf, seat, type Worker, type WorkerOffer } from '../core/workers.ts';
import type { Database } from './database.ts';
import { heads, runs, workers } from './schema.ts';

export const renewalsPerLease = 6;

export const hasLease = gt(workers.leaseEnds, sql`now()`);

const isUnfinished = inArray(heads.state, unfinishedStates);

export function inSeconds(seconds: number): SQL {
  return sql`now() + make_interval(secs => ${seconds})`;
}

/**
 * An outage of the database ends every lease. So a worker that is late itself gives the others half a lease to come back,
 * before it takes any of them for dead.
 */
export async function renewLease(db: Database, offer: WorkerOffer, seconds: number): Promise<void> {
  const lease = { ...offer, hasLeft: false, leaseEnds: inSeconds(seconds) };
  const halfway = inSeconds(seconds / 2);
  const unlessLate = sql`case when ${workers.leaseEnds} > ${halfway} then ${workers.vouchesFrom} else ${halfway} end`;
  await db
    .insert(workers)
    .values({ ...lease, vouchesFrom: halfway })
    .onConflictDoUpdate({ target: workers.name, set: { ...lease, vouchesFrom: unlessLate } });
}

/** Lets the others take over at once. */
export async function endLease(db: Database, name: string): Promise<void> {
  await db.update(workers).set({ hasLeft: true, leaseEnds: sql`now()` }).where(eq(workers.name, name));
}

export function livingWorkers(db: Database): Promise<Worker[]> {
  const { name, host, places, sandbox, closed } = workers;
  const taken = db.$count(heads, and(eq(heads.place, 'held'), eq(heads.worker, workers.name)));
  return db.select({ name, host, places, sandbox, closed, taken }).from(workers).where(hasLease).orderBy(name);
}

/** How many runs the living workers take at once. */
export async function countPlaces(db: Database): Promise<number> {
  return (await livingWorkers(db)).reduce((sum, { places }) => sum + places, 0);
}

/** Until the transaction ends, no other gives out a place. */
export async function lockPlaces(tx: Database): Promise<void> {
  await tx.execute(sql`select pg_advisory_xact_lock(hashtext('proctor places'))`);
}

/** The runs that may take the free places, oldest first, each with its worker. A run that is `asking` counts as wanting one. */
export async function nextInLine(db: Database, asking?: string): Promise<Map<string, string>> {
  const open = (await livingWorkers(db)).filter((worker) => freePlacesOf(worker) > 0);
  if (open.length === 0) return new Map();
  const names = open.map(({ name }) => name);
  const wants = or(eq(heads.place, 'wanted'), asking ? eq(heads.runId, asking) : undefined);
  const line = await db
    .select({ id: runs.id, worker: heads.worker })
    .from(heads)
    .innerJoin(runs, eq(runs.id, heads.runId))
    .where(and(wants, or(isNull(heads.worker), inArray(heads.worker, names))))
    .orderBy(runs.position)
    .limit(open.reduce((sum, worker) => sum + freePlacesOf(worker), 0));
  return seat(line, open);
}

/** The unfinished runs whose sandboxes are on the worker. */
export async function runsOn(db: Database, worker: string): Promise<Set<string>> {
  const rows = await db
    .select({ id: heads.runId })
    .from(heads)
    .where(and(isUnfinished, eq(heads.worker, worker)));
  return new Set(rows.map(({ id }) => id));
}

/** The runs whose worker is gone while another could go on with them. A paused one may as well wait for its own. */
export async function strandedRuns(db: Database, only?: string): Promise<string[]> {
  const other = alias(workers, 'other');
  const mayTakeOver = and(
    gt(other.leaseEnds, sql`now()`),
    isNull(other.closed),
    or(eq(workers.hasLeft, true), lt(other.vouchesFrom, sql`now()`)),
  );
  const rows = await db
    .select({ id: heads.runId })
    .from(heads)
    .innerJoin(workers, eq(workers.name, heads.worker))
    .where(
      and(
        isUnfinished,
        ne(heads.state, 'paused'),
        only === undefined ? undefined : eq(heads.runId, only),
        not(hasLease),
        exists(db.select({ name: other.name }).from(other).where(mayTakeOver)),
      ),
    );
  return rows.map(({ id }) => id);
}

/** Drops the rows of workers that have been gone for a day and have no run. */
export async function forgetOldWorkers(db: Database): Promise<void> {
  const inUse = db
    .select({ name: heads.worker })
    .from(heads)
    .where(and(isUnfinished, not(isNull(heads.worker))));
  await db.delete(workers).where(and(lt(workers.leaseEnds, inSeconds(-86_400)), notInArray(workers.name, inUse)));
}
