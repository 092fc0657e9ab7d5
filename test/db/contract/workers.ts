import { setTimeout as sleep } from 'node:timers/promises';
import { eq } from 'drizzle-orm';
import { beforeEach, describe, expect, test } from 'vitest';
import { ProviderSlots } from '../../../activities/models/provider-slots.ts';
import type { NewEvent } from '../../../core/events.ts';
import { newProviderSchema, type Provider } from '../../../core/provider.ts';
import type { Database } from '../../../db/database.ts';
import { freeSlotsOfTheGone, takeSlot } from '../../../db/provider-slots.ts';
import { ProviderRegistry } from '../../../db/providers.ts';
import { RunLog, RunMovedError } from '../../../db/run-log.ts';
import { heads, providerSlots, workers } from '../../../db/schema.ts';
import { endLease, lockPlaces, nextInLine, renewLease, strandedRuns } from '../../../db/workers.ts';
import { event } from '../../support/events.ts';
import { addRun, type DatabaseBed, times } from '../database-bed.ts';

export function workersContract(bed: DatabaseBed): void {
  const lease = (name: string, offer = {}, seconds = 30) =>
    renewLease(bed.db, { name, host: 'host', places: 2, sandbox: null, closed: null, ...offer }, seconds);

  beforeEach(async () => {
    await bed.db.delete(workers);
    await bed.db.delete(heads);
    await bed.db.delete(providerSlots);
    for (const worker of ['a', 'b']) await lease(worker);
  });

  describe("a worker's places", () => {
    async function runAfter(...events: NewEvent[]): Promise<RunLog> {
      const log = await addRun(bed.db);
      await log.append(events);
      return log;
    }
    const queued = (): Promise<RunLog> => runAfter(event('queued'));
    const admitted = (worker: string): NewEvent => event('admitted', { worker });

    const line = async (asking?: string) => [...(await nextInLine(bed.db, asking))];

    test('go to the oldest runs that want one, on the worker with the most that are free', async () => {
      await runAfter(event('queued'), event('paused'));
      await runAfter(event('queued'), event('ended'));
      const holder = await runAfter(admitted('a'));
      const ids = [];
      for (let count = 0; count < 5; count += 1) ids.push((await queued()).runId);

      expect(await line()).toEqual([
        [ids[0], 'b'],
        [ids[1], 'a'],
        [ids[2], 'b'],
      ]);
      await holder.append([event('ended')]);
      expect((await line()).map(([id]) => id)).toEqual(ids.slice(0, 4));
    });

    test('are offered to a resumed run only on the worker that has its sandbox', async () => {
      const run = await runAfter(admitted('a'), event('paused'), event('released'), event('resumed'));
      await runAfter(admitted('a'));
      expect(await line()).toEqual([[run.runId, 'a']]);
      await runAfter(admitted('a'));
      expect(await line()).toEqual([]);
    });

    test('do not go to a newcomer ahead of the line', async () => {
      await lease('b', { places: 0 });
      const ids = [(await queued()).runId, (await queued()).runId];
      expect((await line((await runAfter()).runId)).map(([id]) => id)).toEqual(ids);
    });

    test('are none on a worker that is closed, has no lease, or came back with fewer than it holds', async () => {
      await Promise.all([runAfter(admitted('a')), runAfter(admitted('a')), queued()]);
      await Promise.all([lease('a', { places: 1 }), lease('b', { closed: 'it is draining' }), lease('c', {}, 0)]);
      expect(await line()).toEqual([]);
    });

    test('are filled and not overfilled when many runs ask at once', async () => {
      await lease('b', { places: 0 });
      const ask = (log: RunLog): Promise<boolean> => {
        const provided = async (tx: Database): Promise<void> => {
          await lockPlaces(tx);
          if (!(await nextInLine(tx, log.runId)).has(log.runId)) throw new Error('no place');
        };
        return log.append([admitted('a')], { provided }).catch((error) => error.message);
      };
      const answers = await Promise.all((await Promise.all(times(8, () => runAfter()))).map(ask));
      expect(answers.sort()).toEqual([...Array(6).fill('no place'), true, true]);
    });

    describe('strand their runs', () => {
      const vouch = () => bed.db.update(workers).set({ vouchesFrom: new Date(0) });

      test('when its lease has run out, unless they are paused or over', async () => {
        const run = await runAfter(admitted('a'));
        await runAfter(admitted('a'), event('paused'));
        await runAfter(admitted('a'), event('ended'));
        await runAfter(admitted('b'));
        await vouch();
        expect(await strandedRuns(bed.db)).toEqual([]);
        await lease('a', {}, 0);
        expect(await strandedRuns(bed.db)).toEqual([run.runId]);
        await lease('b', { closed: 'it is draining' });
        expect(await strandedRuns(bed.db)).toEqual([]);
      });

      test('not after an outage that ended every lease, but at once when the worker has left', async () => {
        const run = await runAfter(admitted('a'));
        await vouch();
        await bed.db.update(workers).set({ leaseEnds: new Date(0) });
        await lease('b');
        expect(await strandedRuns(bed.db)).toEqual([]);
        await endLease(bed.db, 'a');
        expect(await strandedRuns(bed.db)).toEqual([run.runId]);
      });
    });

    test('a log that was bound before its run moved can write nothing, even when the run is back', async () => {
      const stale = await runAfter(admitted('a'));
      stale.bindToEpoch();
      const other = new RunLog(bed.db, stale.runId);
      await other.refresh();
      await other.append([{ type: 'moved', from: 'a' }, admitted('a')]);

      await expect(stale.append([event('released')])).rejects.toThrow(RunMovedError);
      expect(await RunLog.read(bed.db, stale.runId)).toHaveLength(3);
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

    test('of an API that has no worker count for all, until no request could still be in flight', async () => {
      const provider = await limitedTo(1);
      await take(provider, 'api');
      expect([await take(provider, 'api'), await take(provider, 'a')]).toEqual([false, false]);

      await bed.db.update(providerSlots).set({ takenAt: new Date(Date.now() - 1000 * (provider.timeoutSeconds + 5)) });
      expect(await take(provider, 'a')).toBe(true);
    });

    test('that a crash left behind are freed by the same worker and by no other', async () => {
      const provider = await limitedTo(1);
      await take(provider, 'a');
      await new ProviderSlots(bed.db, 'b').freeUnused();
      expect(await take(provider, 'b')).toBe(false);
      await new ProviderSlots(bed.db, 'a').freeUnused();
      expect(await take(provider, 'b')).toBe(true);
    });

    test('of a worker that is long gone are dropped, but not those of one that is only late', async () => {
      const provider = await limitedTo(3);
      await lease('c');
      for (const worker of ['a', 'b', 'c']) await take(provider, worker);
      await lease('b', {}, -5);
      await lease('c', {}, -60);
      await freeSlotsOfTheGone(bed.db, 30);
      expect((await bed.db.select().from(providerSlots)).map(({ worker }) => worker).sort()).toEqual(['a', 'b']);
    });

    test('follow the limit as it is now', async () => {
      const provider = await limitedTo(1);
      await take(provider, 'a');
      await registry().update(provider.key, { maxConcurrent: 2 });
      expect([await take(provider, 'a'), await take(provider, 'a')]).toEqual([true, false]);
    });
  });
}
