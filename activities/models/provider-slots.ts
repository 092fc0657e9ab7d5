import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import type { Provider } from '../../core/provider.ts';
import type { Database } from '../../db/database.ts';
import { freeSlots, takeSlot } from '../../db/provider-slots.ts';

/** How soon a slot that another worker freed is noticed, and how soon a waiter can change its mind. */
const pollMs = 500;

/** Holds each provider's limit on requests at once. The count is in the database; the line is this worker's own. */
export class ProviderSlots {
  private readonly inUse = new Set<string>();
  private readonly line: { id: string; provider: string }[] = [];
  private readonly changes = new EventEmitter().setMaxListeners(0);
  private lastQuery: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly db: Database,
    private readonly worker: string,
  ) {}

  /** Does `work` in a slot. It gives null, and does nothing, if `stillWanted` says no while it waits. */
  async use<T>(
    provider: Provider,
    { signal, stillWanted }: { signal?: AbortSignal; stillWanted?: () => Promise<boolean> },
    work: () => Promise<T>,
  ): Promise<T | null> {
    if (provider.maxConcurrent === null) return work();
    const slot = { id: randomUUID(), provider: provider.key, worker: this.worker };
    this.line.push(slot);
    this.inUse.add(slot.id);
    try {
      for (let taken = false; !taken; ) {
        signal?.throwIfAborted();
        const changed = this.nextChange();
        const isFirst = this.line.find((waiter) => waiter.provider === slot.provider) === slot;
        taken = isFirst && (await this.inTurn(() => takeSlot(this.db, slot)));
        if (!taken) await changed;
        if (stillWanted && !(await stillWanted())) return null;
      }
      this.leaveLine(slot);
      return await work();
    } finally {
      this.inUse.delete(slot.id);
      // A failure here must not lose a reply. The worker frees unused slots again as it renews its lease.
      await this.freeUnused().catch(() => {});
      this.leaveLine(slot);
    }
  }

  freeUnused(): Promise<void> {
    return this.inTurn(() => freeSlots(this.db, this.worker, [...this.inUse]));
  }

  /** Keeps a slot from being taken between the listing of those in use and the freeing of the rest. */
  private inTurn<T>(query: () => Promise<T>): Promise<T> {
    const result = this.lastQuery.then(query);
    this.lastQuery = result.catch(() => {});
    return result;
  }

  private nextChange(): Promise<unknown> {
    return once(this.changes, 'change', { signal: AbortSignal.timeout(pollMs) }).catch(() => {});
  }

  private leaveLine(slot: { id: string; provider: string }): void {
    if (this.line.includes(slot)) this.line.splice(this.line.indexOf(slot), 1);
    this.changes.emit('change');
  }
}
