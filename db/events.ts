import { and, eq, gt, sql } from 'drizzle-orm';
import type { RunEvent, StoredEvent } from '../core/events.ts';
import { type RunStatus, stateOf } from '../core/run-status.ts';
import type { Blob } from './blobs.ts';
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

interface Addition {
  after: number;
  entries: StoredEvent[];
  status: RunStatus;
  /** Of one chunk each. */
  blobs?: readonly Blob[];
}

/** Adds events and blobs and moves the head in one statement, unless the log no longer ends at `after`. Says whether it did. */
export async function appendEvents(
  db: Database,
  runId: string,
  { after, entries, status, blobs = [] }: Addition,
): Promise<boolean> {
  const rows = entries.map(({ key, event }) => sql`(${event.seq}::int, ${key}::text, ${JSON.stringify(event)}::json)`);
  const chunks = blobs.map(({ name, content }) => sql`(${name}::text, 0, ${content}::bytea)`);
  const saved = sql`, saved as (
    insert into blobs (owner, name, chunk, content)
    select head.run_id, chunk.* from head, (values ${sql.join(chunks, sql`, `)}) as chunk
    on conflict do nothing
  )`;
  const { rowCount } = await db.execute(sql`
    with head as (
      update heads
      set seq = ${after + entries.length}, state = ${stateOf(status)}, place = ${status.place},
        worker = ${status.worker}, usd = ${status.charged.usd}, tokens = ${status.charged.tokens},
        status = ${JSON.stringify(status)}::json
      where run_id = ${runId} and seq = ${after}
      returning run_id
    )${chunks.length > 0 ? saved : undefined}
    insert into events (run_id, seq, key, event)
    select head.run_id, entry.* from head, (values ${sql.join(rows, sql`, `)}) as entry`);
  return rowCount === entries.length;
}
