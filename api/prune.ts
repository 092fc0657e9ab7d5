import { messageOf } from '../core/errors.ts';
import type { Pruned, PruneRequest } from '../core/pruning.ts';
import { pruneSnapshots, shrinkBlobs } from '../db/pruning.ts';
import { livingWorkers } from '../db/workers.ts';
import type { Services } from './services.ts';

const dayMs = 86_400_000;

export async function prune({ db, errands }: Services, request: Required<PruneRequest>): Promise<Pruned> {
  const { olderThanDays, dryRun, shrink } = request;
  const before = new Date(Date.now() - olderThanDays * dayMs);
  const workers: Pruned['workers'] = [];
  // In turn, as several may share an engine.
  for (const { name } of await livingWorkers(db)) {
    await errands.ask('pruneImages', { before: before.toISOString(), dryRun }, name).then(
      (images) => workers.push({ name, images, error: null }),
      (error) => workers.push({ name, images: [], error: messageOf(error) }),
    );
  }
  const snapshots = await pruneSnapshots(db, before, dryRun);
  if (shrink && !dryRun) await shrinkBlobs(db);
  return { dryRun, snapshots, workers };
}
