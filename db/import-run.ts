import { eq, sql } from 'drizzle-orm';
import type { StoredEvent } from '../core/events.ts';
import type { TreeEntry } from '../core/file-tree.ts';
import type { RunDefinition } from '../core/run.ts';
import type { Task } from '../core/tasks/task.ts';
import { type Blob, saveBlobs } from './blobs.ts';
import type { Database } from './database.ts';
import { saveFolder } from './folders.ts';
import { insertRun } from './runs.ts';
import { runs, tasks } from './schema.ts';

export interface ImportedRun {
  definition: RunDefinition;
  log: readonly StoredEvent[];
  task: Task;
  files: readonly TreeEntry[];
  packs: readonly Blob[];
}

/** Stores the run with its task and its snapshots. Stores nothing, and returns false, if its id is taken. */
export function insertImportedRun(db: Database, run: ImportedRun): Promise<boolean> {
  const { definition, log, task, files, packs } = run;
  const { id } = definition;
  return db.transaction(async (tx) => {
    await tx.execute(sql`select pg_advisory_xact_lock(hashtext(${id}))`);
    if ((await tx.$count(runs, eq(runs.id, id))) > 0) return false;

    // A name means the task last uploaded under it, and an import must not change what it means.
    const uploadedAt = sql`(select coalesce(min(uploaded_at), now()) - interval '1 second' from tasks where name = ${task.name})`;
    const row = { digest: task.digest, name: task.name, definition: task, uploadedAt };
    const created = await tx.insert(tasks).values(row).onConflictDoNothing().returning({ digest: tasks.digest });
    if (created.length > 0) await saveFolder(tx, task.digest, files);

    await insertRun(tx, definition, { idempotencyKey: null, requestHash: '' }, log);
    await saveBlobs(tx, id, packs);
    return true;
  });
}
