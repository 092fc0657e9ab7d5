import { and, count, eq, gt, isNull, ne, or, sql, sum } from 'drizzle-orm';
import type { Database } from './database.ts';
import { heads, runs, workers } from './schema.ts';

const leaseSeconds = 30;

export const hasLease = gt(workers.leaseEnds, sql`now()`);

export async function renewLease(db: Database, name: string, places: number): Promise<void> {
  const lease = { places, leaseEnds: sql`now() + make_interval(secs => ${leaseSeconds})` };
  await db
    .insert(workers)
    .values({ name, ...lease })
    .onConflictDoUpdate({ target: workers.name, set: lease });
}

/** How many runs the living workers take at once. */
export async function countPlaces(db: Database): Promise<number> {
  const [row] = await db
    .select({ places: sum(workers.places) })
    .from(workers)
    .where(hasLease);
  return Number(row?.places ?? 0);
}

/**
 * The runs that may take the worker's free places, oldest first. A run that is `asking` counts as wanting one, and
 * then the worker's row is locked, so that in a transaction the answer holds until the commit.
 */
export async function nextInLine(db: Database, worker: string, asking?: string): Promise<string[]> {
  const own = db.select().from(workers).where(eq(workers.name, worker));
  const [row] = await (asking ? own.for('update') : own);
  const [taken] = await db
    .select({ count: count() })
    .from(heads)
    .where(and(eq(heads.place, 'held'), eq(heads.worker, worker), asking ? ne(heads.runId, asking) : undefined));
  const free = (row?.places ?? 0) - (taken?.count ?? 0);
  if (free <= 0) return [];
  const wanting = and(eq(heads.place, 'wanted'), or(isNull(heads.worker), eq(heads.worker, worker)));
  const line = await db
    .select({ id: runs.id })
    .from(heads)
    .innerJoin(runs, eq(runs.id, heads.runId))
    .where(or(wanting, asking ? eq(heads.runId, asking) : undefined))
    .orderBy(runs.position)
    .limit(free);
  return line.map(({ id }) => id);
}
