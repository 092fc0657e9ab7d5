import { expect, test } from 'vitest';
import { eventsOfType, type NewEvent } from '../../../core/events.ts';
import { readBlobs, saveBlobs } from '../../../db/blobs.ts';
import type { Database } from '../../../db/database.ts';
import { RunEndedError, RunLog } from '../../../db/run-log.ts';
import { getRun } from '../../../db/runs.ts';
import { event } from '../../support/events.ts';
import { addRun, type DatabaseBed, times } from '../database-bed.ts';

const say = (message: string): NewEvent => event('intervention', { message });
const messagesOf = (log: RunLog): string[] => eventsOfType(log.events, 'intervention').map(({ message }) => message);

export function runLogContract(bed: DatabaseBed): void {
  /** The same run as another process has it, before it has read anything. */
  const rival = (log: RunLog): RunLog => new RunLog(bed.db, log.runId);

  async function stored(log: RunLog): Promise<RunLog> {
    const copy = rival(log);
    await copy.refresh();
    return copy;
  }

  const savePack = (log: RunLog, name: string) => (tx: Database) =>
    saveBlobs(tx, log.runId, [{ name, content: Buffer.from(name) }]);

  async function packsOf(log: RunLog): Promise<string[]> {
    const names = [];
    for await (const { name } of readBlobs(bed.db, log.runId)) names.push(name);
    return names;
  }

  test.each([
    ['with a copy each', rival],
    ['that share a copy', (log: RunLog) => log],
  ])('has no gaps, losses or split batches after many writers %s', async (_, copyOf) => {
    const log = await addRun(bed.db);
    const write = async (writer: number): Promise<void> => {
      const copy = copyOf(log);
      for (const step of [0, 1]) await copy.append([say(`${writer}.${step}a`), say(`${writer}.${step}b`)]);
    };
    await Promise.all(times(8, write));

    const result = await stored(log);
    const messages = messagesOf(result);
    expect(result.events.map(({ seq }) => seq)).toEqual(times(32, (index) => index + 1));
    for (const writer of times(8, String)) {
      const own = messages.filter((message) => message.startsWith(`${writer}.`));
      expect(own).toEqual(['0a', '0b', '1a', '1b'].map((step) => `${writer}.${step}`));
    }
    for (const pair of times(16, (index) => index * 2)) {
      expect(messages[pair + 1]).toBe(messages[pair]?.replace('a', 'b'));
    }
    await log.refresh();
    expect(log.events).toEqual(result.events);
  });

  test.each([0, 9, 1_000_001])(
    'writes under a key once, with a blob of %i bytes, and tells only the writer that did',
    async (bytes) => {
      const content = Buffer.alloc(bytes, '\0\xff', 'latin1');
      const log = await addRun(bed.db);
      const attempt = (writer: number): Promise<boolean> =>
        rival(log).append([say(`${writer}`)], { key: 'step', blobs: [{ name: `${writer}`, content }] });
      const wrote = await Promise.all(times(6, attempt));

      expect(wrote.filter(Boolean)).toHaveLength(1);
      expect(messagesOf(await stored(log))).toEqual([`${wrote.indexOf(true)}`]);
      expect(await packsOf(log)).toEqual([`${wrote.indexOf(true)}`]);
      for await (const blob of readBlobs(bed.db, log.runId)) expect(blob.content.equals(content)).toBe(true);
      expect(await (await addRun(bed.db)).append([say('another run')], { key: 'step' })).toBe(true);
    },
  );

  test('decides events again when another writer got in first', async () => {
    const log = await addRun(bed.db);
    const count = (copy: RunLog): Promise<boolean> => copy.append(() => [say(`${copy.events.length} before me`)]);
    await Promise.all(times(6, () => count(rival(log))));
    expect(messagesOf(await stored(log))).toEqual(times(6, (index) => `${index} before me`));
  });

  test('writes nothing, and leaves the key free, when the new decision is to do nothing', async () => {
    const log = await addRun(bed.db);
    await rival(log).append([event('paused')]);
    expect(await log.append(() => (log.status.pause ? [] : [say('too late')]), { key: 'step' })).toBe(false);
    expect(await log.append([say('later')], { key: 'step' })).toBe(true);
    expect(messagesOf(await stored(log))).toEqual(['later']);
  });

  test('takes nothing after its end, even from a writer that has not seen it', async () => {
    const log = await addRun(bed.db);
    await log.append([event('ended')], { key: 'end' });

    await expect(log.append([say('late')])).rejects.toThrow(RunEndedError);
    await expect(rival(log).append([say('late')], { alongside: savePack(log, 'a') })).rejects.toThrow(RunEndedError);
    expect(await rival(log).append([event('ended')], { key: 'end' })).toBe(false);
    expect((await stored(log)).events).toMatchObject([{ type: 'ended' }]);
    expect(await packsOf(log)).toEqual([]);
  });

  test('commits what goes alongside with the events, or rolls both back', async () => {
    const log = await addRun(bed.db);
    const failing = async (tx: Database): Promise<void> => {
      await savePack(log, 'lost')(tx);
      throw new Error('no place');
    };
    await expect(log.append([event('paused')], { key: 'step', alongside: failing })).rejects.toThrow('no place');
    expect(log.events).toEqual([]);
    expect((await getRun(bed.db, log.runId)).status.pause).toBeNull();

    await log.append([say('kept')], { key: 'step', alongside: savePack(log, 'kept') });
    expect((await stored(log)).events).toMatchObject([{ seq: 1, message: 'kept' }]);
    expect(await packsOf(log)).toEqual(['kept']);
  });

  test('waits out a lost connection, and then writes once', async () => {
    const log = await addRun(bed.db);
    const faults = [new Error('Connection terminated unexpectedly')];
    const alongside = async (): Promise<void> => {
      if (faults.length > 0) throw faults.pop();
    };
    expect(await log.append([say('paid for')], { alongside })).toBe(true);
    expect(messagesOf(await stored(log))).toEqual(['paid for']);
  });

  test('keeps NUL and half surrogates, in events and in the status', async () => {
    const log = await addRun(bed.db);
    const message = 'a\0b \ud800 \udfff 😀 \\u0000 \' " $1';
    await log.append([say(message), event('waiting', { message })]);

    expect((await stored(log)).events).toMatchObject([{ message }, { message }]);
    expect((await getRun(bed.db, log.runId)).status).toEqual(log.status);
    expect(log.status.waiting?.message).toBe(message);
  });

  test('is read whole when it is longer than a page', async () => {
    const log = await addRun(bed.db);
    await log.append(times(1001, (index) => say(`${index}`)));
    expect(messagesOf(await stored(log))).toEqual(times(1001, String));
  });

  test('fails, and does not try for ever, when the database lacks the run', { timeout: 5000 }, async () => {
    await expect(new RunLog(bed.db, 'run-absent').append([say('hello')])).rejects.toThrow('run run-absent');
  });
}
