import { and, count, eq, gt, inArray, isNull, lt, notInArray, or } from 'drizzle-orm';
import type { Database } from './database.ts';
import { providerSlots, providers, workers } from './schema.ts';
import { hasLease, inSeconds } from './workers.ts';

export type Slot = Omit<typeof providerSlots.$inferSelect, 'takenAt'>;

/**
 * Takes one of the provider's slots if one is free, by its limit as it is now. Another's slot counts while its lease
 * lasts, or, where it has none, for as long as a request can.
 */
export function takeSlot(db: Database, slot: Slot): Promise<boolean> {
  return db.transaction(async (tx) => {
    const [provider] = await tx.select().from(providers).where(eq(providers.key, slot.provider)).for('update');
    const mayBeInFlight = gt(providerSlots.takenAt, inSeconds(-(provider?.definition.timeoutSeconds ?? 0)));
    const counts = or(eq(providerSlots.worker, slot.worker), hasLease, and(isNull(workers.name), mayBeInFlight));
    const [taken] = await tx
      .select({ count: count() })
      .from(providerSlots)
      .leftJoin(workers, eq(workers.name, providerSlots.worker))
      .where(and(eq(providerSlots.provider, slot.provider), counts));
    if ((taken?.count ?? 0) >= (provider?.definition.maxConcurrent ?? Number.POSITIVE_INFINITY)) return false;
    await tx.insert(providerSlots).values(slot);
    return true;
  });
}

/** Frees the worker's slots, except those that it still uses. That covers any left by a crash. */
export async function freeSlots(db: Database, worker: string, inUse: string[]): Promise<void> {
  await db.delete(providerSlots).where(and(eq(providerSlots.worker, worker), notInArray(providerSlots.id, inUse)));
}

/** Drops the slots of workers whose lease ended over `seconds` ago, and who may never come back to free them. */
export async function freeSlotsOfTheGone(db: Database, seconds: number): Promise<void> {
  const gone = db
    .select({ name: workers.name })
    .from(workers)
    .where(lt(workers.leaseEnds, inSeconds(-seconds)));
  await db.delete(providerSlots).where(inArray(providerSlots.worker, gone));
}
