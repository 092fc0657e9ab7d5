import { and, eq, gt, inArray, isNotNull, isNull, ne, notInArray, or, sql } from 'drizzle-orm';
import { ConflictError } from '../core/errors.ts';
import type { Pruned } from '../core/pruning.ts';
import { unfinishedStates } from '../core/run-status.ts';
import { type Blob, saveBlobs } from './blobs.ts';
import type { Database } from './database.ts';
import { blobs, cells, heads, runs } from './schema.ts';

const runsPerPage = 200;

export const hasEnded = notInArray(heads.state, [...unfinishedStates]);

/** In a transaction, it also holds off any pruning of the run until that has ended. */
export async function requireSnapshots(db: Database, runId: string): Promise<void> {
  const [head] = await db.select({ prunedAt: heads.prunedAt }).from(heads).where(eq(heads.runId, runId)).for('share');
  if (!head?.prunedAt) return;
  const day = head.prunedAt.toISOString().slice(0, 10);
  throw new ConflictError(
    `the snapshots of run ${runId} were pruned on ${day}; only its transcript and score are left`,
  );
}

/** Deletes the snapshots of the runs that ended, or were imported, before a time. */
export async function pruneSnapshots(db: Database, before: Date, dryRun: boolean): Promise<Pruned['snapshots']> {
  const wanted = await runsToGoOnFrom(db);
  const total = { runs: 0, bytes: 0, keptForRetry: 0 };
  for await (const old of pagesOfOldRuns(db, before)) {
    const ids = old.filter((id) => !wanted.has(id));
    const sizes = await db
      .select({ id: blobs.owner, bytes: sql`sum(octet_length(${blobs.content}))`.mapWith(Number) })
      .from(blobs)
      .where(inArray(blobs.owner, ids))
      .groupBy(blobs.owner);
    total.keptForRetry += old.length - ids.length;
    total.runs += sizes.length;
    total.bytes += sizes.reduce((sum, { bytes }) => sum + bytes, 0);
    // One at a time, since the embedded database serves nobody else meanwhile.
    if (!dryRun) for (const { id } of sizes) await deleteSnapshots(db, id);
  }
  return total;
}

function deleteSnapshots(db: Database, runId: string): Promise<void> {
  return db.transaction(async (tx) => {
    await tx.update(heads).set({ prunedAt: new Date() }).where(eq(heads.runId, runId));
    await tx.delete(blobs).where(eq(blobs.owner, runId));
  });
}

/** Gives a pruned run its snapshots again, and says whether it was one. */
export function restoreSnapshots(db: Database, runId: string, packs: readonly Blob[]): Promise<boolean> {
  return db.transaction(async (tx) => {
    const isPruned = and(eq(heads.runId, runId), isNotNull(heads.prunedAt));
    const found = await tx.update(heads).set({ prunedAt: null }).where(isPruned).returning({ id: heads.runId });
    if (found.length > 0) await saveBlobs(tx, runId, packs);
    return found.length > 0;
  });
}

/** The last attempts of the cells that are still to be settled, or that `retry` would take up. */
async function runsToGoOnFrom(db: Database): Promise<Set<string | undefined>> {
  const followUpFailed = and(sql`cardinality(${cells.followUps}) > 0`, isNull(cells.followUpFacts));
  const open = await db
    .select({ runs: cells.runs, followUps: cells.followUps })
    .from(cells)
    .where(and(sql`cardinality(${cells.runs}) > 0`, or(ne(cells.standing, 'scored'), followUpFailed)));
  return new Set(open.flatMap((cell) => [cell.runs.at(-1), cell.followUps.at(-1)]));
}

async function* pagesOfOldRuns(db: Database, before: Date): AsyncGenerator<string[]> {
  for (let after: string | undefined = ''; after !== undefined; ) {
    const page = await db
      .select({ definition: runs.definition, status: heads.status })
      .from(heads)
      .innerJoin(runs, eq(runs.id, heads.runId))
      .where(and(hasEnded, isNull(heads.prunedAt), gt(heads.runId, after)))
      .orderBy(heads.runId)
      .limit(runsPerPage);
    yield page.flatMap(({ definition: { id, importedAt }, status: { endedAt } }) =>
      Date.parse(importedAt ?? endedAt ?? '') < before.getTime() ? id : [],
    );
    after = page.at(-1)?.definition.id;
  }
}

/** Deleting leaves room that the database uses again. Only writing the table anew gives it back to the disk. */
export async function shrinkBlobs(db: Database): Promise<void> {
  await db.execute(sql`vacuum (full) ${blobs}`);
  await db.execute(sql`checkpoint`).catch(() => {});
}
