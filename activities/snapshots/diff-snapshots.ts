import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { readBlobs } from '../../db/blobs.ts';
import type { Database } from '../../db/database.ts';
import { SnapshotStore } from './store.ts';

/** Works from the database alone, in a store of its own, so the run may be live, over, or on another worker. */
export async function diffSnapshots(
  db: Database,
  snapshotsFolder: string,
  runId: string,
  { from, to }: { from: string; to: string },
): Promise<Buffer> {
  const folder = join(snapshotsFolder, `diff-${randomUUID()}`);
  try {
    const store = await SnapshotStore.open(folder, readBlobs(db, runId));
    return await store.diff(from, to).finally(() => store.close());
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
