import { setTimeout as sleep } from 'node:timers/promises';
import { eq } from 'drizzle-orm';
import { beforeEach, describe, expect, test } from 'vitest';
import { ProviderSlots } from '../../../activities/models/provider-slots.ts';
import type { NewEvent } from '../../../core/events.ts';
import { newProviderSchema, type Provider } from '../../../core/provider.ts';
import type { Database } from '../../../db/database.ts';
import { takeSlot } from '../../../db/provider-slots.ts';
import { ProviderRegistry } from '../../../db/providers.ts';
import type { RunLog } from '../../../db/run-log.ts';
import { heads, providerSlots, workers } from '../../../db/schema.ts';
import { nextInLine, renewLease } from '../../../db/workers.ts';
import { event } from '../../support/events.ts';
import { addRun, type DatabaseBed, times } from '../database-bed.ts';

export function workersContract(bed: DatabaseBed): void {
  beforeEach(async () => {
    await bed.db.delete(heads);
    await bed.db.delete(providerSlots);
    for (const worker of ['a', 'b']) await renewLease(bed.db, worker, 2);
  });

  describe("a worker's places", () => {
    async function runAfter(...events: NewEvent[]): Promise<RunLog> {
      const log = await addRun(bed.db);
      await log.append(events);
      return log;
    }
    const queued = (): Promise<RunLog> => runAfter(event('queued'));
    const admitted = (worker: string): NewEvent => event('admitted', { worker });

    test('go to the oldest runs that want one, as far as they are free', async () => {
      await runAfter(event('queued'), event('paused'));
      await runAfter(event('queued'), event('ended'));
      const [first, second, third] = [await queued(), await queued(), await queued()];
      expect(await nextInLine(bed.db, 'a')).toEqual([first.runId, second.runId]);

      await first.append([admitted('a')]);
      expect(await nextInLine(bed.db, 'a')).toEqual([second.runId]);
      expect(await nextInLine(bed.db, 'b')).toEqual([second.runId, third.runId]);
      await second.append([admitted('a')]);
      expect(await nextInLine(bed.db, 'a')).toEqual([]);
      await first.append([event('ended')]);
      expect(await nextInLine(bed.db, 'a')).toEqual([third.runId]);
    });

    test('are not offered to a resumed run whose sandbox is on another worker', async () => {
      const run = await runAfter(admitted('a'), event('paused'), event('released'), event('resumed'));
      expect(await nextInLine(bed.db, 'a')).toEqual([run.runId]);
      expect(await nextInLine(bed.db, 'b')).toEqual([]);
    });

    test('do not go to a newcomer ahead of the line', async () => {
      const line = [(await queued()).runId, (await queued()).runId];
      expect(await nextInLine(bed.db, 'a', (await runAfter()).runId)).toEqual(line);
    });

    test('are none when the worker is unknown, or came back with fewer than it holds', async () => {
      await Promise.all([runAfter(admitted('a')), runAfter(admitted('a')), queued()]);
      await renewLease(bed.db, 'a', 1);
      expect(await nextInLine(bed.db, 'a')).toEqual([]);
      expect(await nextInLine(bed.db, 'stranger')).toEqual([]);
    });

    test('are filled and not overfilled when many runs ask at once', async () => {
      const ask = (log: RunLog): Promise<boolean> => {
        const alongside = async (tx: Database): Promise<void> => {
          if (!(await nextInLine(tx, 'a', log.runId)).includes(log.runId)) throw new Error('no place');
        };
        return log.append([admitted('a')], { alongside }).catch((error) => error.message);
      };
      const answers = await Promise.all((await Promise.all(times(8, () => runAfter()))).map(ask));
      expect(answers.sort()).toEqual([...Array(6).fill('no place'), true, true]);
    });
  });

  describe("a provider's slots", () => {
    const registry = (): ProviderRegistry => new ProviderRegistry(bed.db, null, {});
    let count = 0;

    async function limitedTo(maxConcurrent: number): Promise<Provider> {
      const provider = newProviderSchema.parse({ key: `p${count++}`, baseUrl: 'http://localhost/v1', maxConcurrent });
      await registry().add(provider);
      return provider;
    }

    const take = ({ key }: Provider, worker: string): Promise<boolean> =>
      takeSlot(bed.db, { id: `slot-${count++}`, provider: key, worker });

    test('go to no more takers than the limit, however many race', async () => {
      const provider = await limitedTo(3);
      const taken = await Promise.all(times(12, (index) => take(provider, index % 2 ? 'a' : 'b')));
      expect(taken.filter(Boolean)).toHaveLength(3);
      expect(await take(await limitedTo(1), 'a')).toBe(true);
    });

    test('are all used, and never exceeded, by the requests of two workers', async () => {
      const provider = await limitedTo(2);
      let [active, most] = [0, 0];
      const request = async (): Promise<string> => {
        most = Math.max(most, ++active);
        while (most < 2) await sleep(5);
        await sleep(30);
        active--;
        return 'reply';
      };
      const both = ['a', 'b'].map((worker) => new ProviderSlots(bed.db, worker));
      const replies = await Promise.all(both.flatMap((slots) => times(4, () => slots.use(provider, {}, request))));

      expect(replies).toEqual(Array(8).fill('reply'));
      expect(most).toBe(2);
      expect(await bed.db.select().from(providerSlots)).toEqual([]);
    });

    test('go to waiters in the order that they came, also after a request fails', async () => {
      const [provider, slots] = [await limitedTo(1), new ProviderSlots(bed.db, 'a')];
      const order: number[] = [];
      const fail = async (index: number): Promise<void> => {
        order.push(index);
        throw new Error('refused');
      };
      await Promise.all(
        times(4, (index) => expect(slots.use(provider, {}, () => fail(index))).rejects.toThrow('refused')),
      );
      expect(order).toEqual([0, 1, 2, 3]);
    });

    test('are not used by a waiter that is cancelled or no longer wants one', async () => {
      const [provider, slots] = [await limitedTo(1), new ProviderSlots(bed.db, 'a')];
      const request = async (): Promise<string> => 'reply';
      const signal = AbortSignal.abort(new Error('cancelled'));

      await expect(slots.use(provider, { signal }, request)).rejects.toThrow('cancelled');
      expect(await slots.use(provider, { stillWanted: async () => false }, request)).toBeNull();
      expect(await take(provider, 'b')).toBe(true);
    });

    test("are free to others once their worker's lease has expired, but still count for that worker", async () => {
      const provider = await limitedTo(1);
      await take(provider, 'a');
      expect(await take(provider, 'b')).toBe(false);

      await bed.db
        .update(workers)
        .set({ leaseEnds: new Date(0) })
        .where(eq(workers.name, 'a'));
      expect(await take(provider, 'a')).toBe(false);
      expect(await take(provider, 'b')).toBe(true);
    });

    test('that a crash left behind are freed by the same worker and by no other', async () => {
      const provider = await limitedTo(1);
      await take(provider, 'a');
      await new ProviderSlots(bed.db, 'b').freeUnused();
      expect(await take(provider, 'b')).toBe(false);
      await new ProviderSlots(bed.db, 'a').freeUnused();
      expect(await take(provider, 'b')).toBe(true);
    });

    test('follow the limit as it is now', async () => {
      const provider = await limitedTo(1);
      await take(provider, 'a');
      await registry().update(provider.key, { maxConcurrent: 2 });
      expect([await take(provider, 'a'), await take(provider, 'a')]).toEqual([true, false]);
    });
  });
}
