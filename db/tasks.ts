import { desc, eq, gt, like, or, type SQL, sql } from 'drizzle-orm';
import { NotFoundError } from '../core/errors.ts';
import type { TreeEntry } from '../core/file-tree.ts';
import type { Task } from '../core/tasks/task.ts';
import type { Database } from './database.ts';
import { saveFolder } from './folders.ts';
import { taskSources, tasks } from './schema.ts';

export async function saveTask(
  db: Database,
  task: Task,
  files: readonly TreeEntry[],
  sourcePath?: string,
): Promise<void> {
  await db.transaction(async (tx) => {
    const row = { digest: task.digest, name: task.name, definition: task };
    const created = await tx.insert(tasks).values(row).onConflictDoNothing().returning({ digest: tasks.digest });
    if (created.length > 0) await saveFolder(tx, task.digest, files);
    else await tx.update(tasks).set({ uploadedAt: sql`now()` }).where(eq(tasks.digest, task.digest));
    if (sourcePath) await tx.insert(taskSources).values({ path: sourcePath }).onConflictDoNothing();
  });
}

/** A name means every version of its task. A digest may be cut to the 12 characters that are shown of it. */
export function isTask(nameOrDigest: string): SQL | undefined {
  const isCut = /^[0-9a-f]{12,63}$/.test(nameOrDigest);
  return or(
    eq(tasks.name, nameOrDigest.normalize()),
    isCut ? like(tasks.digest, `${nameOrDigest}%`) : eq(tasks.digest, nameOrDigest),
  );
}

export async function getTask(db: Database, nameOrDigest: string): Promise<Task> {
  const [row] = await db
    .select({ definition: tasks.definition })
    .from(tasks)
    .where(isTask(nameOrDigest))
    .orderBy(desc(tasks.uploadedAt))
    .limit(1);
  if (!row) throw new NotFoundError(`no stored task has the name or digest "${nameOrDigest}"; upload its folder first`);
  return row.definition;
}

/** The newest task of each name, in the order of the names. */
export async function listTasks(db: Database, { after, limit }: { after?: string; limit: number }): Promise<Task[]> {
  const rows = await db
    .selectDistinctOn([tasks.name], { definition: tasks.definition })
    .from(tasks)
    .where(after === undefined ? undefined : gt(tasks.name, after))
    .orderBy(tasks.name, desc(tasks.uploadedAt))
    .limit(limit);
  return rows.map((row) => row.definition);
}

export async function listTaskSources(db: Database): Promise<string[]> {
  return (await db.select().from(taskSources)).map((row) => row.path);
}
