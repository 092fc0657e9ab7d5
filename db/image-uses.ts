import { and, eq, lt, max, sql } from 'drizzle-orm';
import type { BackendName } from '../core/run.ts';
import type { Database } from './database.ts';
import { hasEnded } from './pruning.ts';
import { heads, imageUses } from './schema.ts';

/** Notes that a run works with an image that Proctor built or saved. */
export async function noteImageUse(
  db: Database,
  use: { runId: string; backend: BackendName; image: string },
): Promise<void> {
  await db.insert(imageUses).values(use).onConflictDoNothing();
}

/** The images that no unfinished run works with, and that none has begun to since a time. */
export function idleImages(
  db: Database,
  since: Date,
  only?: string,
): Promise<{ backend: BackendName; image: string }[]> {
  const { backend, image } = imageUses;
  return db
    .select({ backend, image })
    .from(imageUses)
    .innerJoin(heads, eq(heads.runId, imageUses.runId))
    .where(only === undefined ? undefined : eq(image, only))
    .groupBy(backend, image)
    .having(and(sql`bool_and(${hasEnded})`, lt(max(imageUses.usedAt), since)))
    .orderBy(image);
}
