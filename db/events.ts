import { and, eq, gt, sql } from 'drizzle-orm';
import type { RunEvent, StoredEvent } from '../core/events.ts';
import { type RunStatus, stateOf } from '../core/run-status.ts';
import type { Database } from './database.ts';
import { events } from './schema.ts';

export function readEvents(
  db: Database,
  runId: string,
  page: { after: number; limit: number },
): Promise<StoredEvent[]> {
  return db
    .select({ key: events.key, event: events.event })
    .from(events)
    .where(and(eq(events.runId, runId), gt(events.seq, page.after)))
    .orderBy(events.seq)
    .limit(page.limit);
}

export async function findEvent(db: Database, runId: string, key: string): Promise<RunEvent | undefined> {
  const [row] = await db
    .select({ event: events.event })
    .from(events)
    .where(and(eq(events.runId, runId), eq(events.key, key)));
  return row?.event;
}

/** Adds events and moves the head in one statement, unless the log no longer ends at `after`. Says whether it did. */
export async function appendEvents(
  db: Database,
  runId: string,
  { after, entries, status }: { after: number; entries: StoredEvent[]; status: RunStatus },
): Promise<boolean> {
  const rows = entries.map(({ key, event }) => sql`(${event.seq}::int, ${key}::text, ${JSON.stringify(event)}::json)`);
  const { rowCount } = await db.execute(sql`
    with head as (
      update heads
      set seq = ${after + entries.length}, state = ${stateOf(status)}, place = ${status.place},
        worker = ${status.worker}, usd = ${status.charged.usd}, tokens = ${status.charged.tokens},
        status = ${JSON.stringify(status)}::json
      where run_id = ${runId} and seq = ${after}
      returning run_id
    )
    insert into events (run_id, seq, key, event)
    select head.run_id, entry.* from head, (values ${sql.join(rows, sql`, `)}) as entry`);
  return rowCount === entries.length;
}
