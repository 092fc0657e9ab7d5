import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { readBlobs } from '../../db/blobs.ts';
import type { Database } from '../../db/database.ts';
import { requireSnapshots } from '../../db/pruning.ts';
import { SnapshotStore } from './store.ts';

/** Works from the database alone, in a store of its own, so the run may be live, over, or on another worker. */
export async function withStoredSnapshots<T>(
  db: Database,
  snapshotsFolder: string,
  runId: string,
  read: (store: SnapshotStore) => Promise<T>,
): Promise<T> {
  await requireSnapshots(db, runId);
  const folder = join(snapshotsFolder, `reading-${randomUUID()}`);
  try {
    const store = await SnapshotStore.open(folder, readBlobs(db, runId));
    return await read(store).finally(() => store.close());
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
