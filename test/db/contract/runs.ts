import { expect, test } from 'vitest';
import { NotFoundError } from '../../../core/errors.ts';
import { type Blob, readBlobs, saveBlobs } from '../../../db/blobs.ts';
import { RunLog } from '../../../db/run-log.ts';
import { findSubmittedRun, getRun, insertRun, listRuns, type RunFilter, unfinishedRunIds } from '../../../db/runs.ts';
import { getTask } from '../../../db/tasks.ts';
import { event } from '../../support/events.ts';
import { addRun, type DatabaseBed, draftRun, times } from '../database-bed.ts';

export function runsContract(bed: DatabaseBed): void {
  async function list(filter: Partial<RunFilter>): Promise<string[]> {
    return (await listRuns(bed.db, { limit: 100, ...filter })).map(({ definition }) => definition.id);
  }

  test('a race for one idempotency key stores one run, which the losers can find', async () => {
    const drafts = await Promise.all(times(8, () => draftRun(bed.db, { provider: 'race' })));
    const stored = await Promise.all(
      drafts.map((run) => insertRun(bed.db, run, { idempotencyKey: 'once', requestHash: run.id })),
    );
    const winner = drafts[stored.indexOf(true)];

    expect(stored.filter(Boolean)).toHaveLength(1);
    expect(await list({ provider: 'race' })).toEqual([winner?.id]);
    expect(await findSubmittedRun(bed.db, 'once')).toMatchObject({ definition: winner, requestHash: winner?.id });
    expect(await findSubmittedRun(bed.db, 'never')).toBeUndefined();
  });

  test('pages go newest first, and a new run does not shift them', async () => {
    const ids: string[] = [];
    while (ids.length < 5) ids.unshift((await addRun(bed.db, { provider: 'pages' })).runId);
    const page = (after?: string): Promise<string[]> => list({ provider: 'pages', limit: 3, after });

    expect(await page()).toEqual(ids.slice(0, 3));
    await addRun(bed.db, { provider: 'pages' });
    expect(await page(ids[2])).toEqual(ids.slice(3));
    expect(await page(ids[4])).toEqual([]);
  });

  test('an unknown run is not found, also as the start of a page', async () => {
    await expect(getRun(bed.db, 'run-typo')).rejects.toThrow(NotFoundError);
    await expect(list({ after: 'run-typo' })).rejects.toThrow('there is no run "run-typo"');
  });

  test("a task's name finds the runs of all its versions however it is composed, and a digest those of one", async () => {
    const older = await addRun(bed.db, { task: { name: 'caf\u00e9', digest: 'one' } });
    const newer = await addRun(bed.db, { task: { name: 'caf\u00e9', digest: 'two' } });

    expect(await list({ task: 'caf\u00e9' })).toEqual([newer.runId, older.runId]);
    expect(await list({ task: 'cafe\u0301' })).toEqual([newer.runId, older.runId]);
    expect(await list({ task: 'one' })).toEqual([older.runId]);
    expect(await list({ task: 'caf%' })).toEqual([]);
  });

  test('the 12 characters that are shown of a digest find its task and its runs, and fewer do not', async () => {
    const digest = '0123456789ab'.padEnd(64, 'c');
    const { runId } = await addRun(bed.db, { task: { name: 'versioned', digest } });
    await addRun(bed.db, { task: { name: 'versioned', digest: '0123456789a'.padEnd(64, 'c') } });

    expect(await list({ task: digest })).toEqual([runId]);
    expect(await list({ task: '0123456789ab' })).toEqual([runId]);
    expect(await list({ task: '0123456789a' })).toEqual([]);
    expect(await getTask(bed.db, '0123456789ab')).toMatchObject({ digest });
    await expect(getTask(bed.db, '0123456789a')).rejects.toThrow(NotFoundError);
  });

  test("the state filter follows the log, and only a run's end takes it off the unfinished list", async () => {
    const histories = {
      queued: event('queued'),
      running: event('admitted'),
      paused: event('paused'),
      finished: event('ended'),
      cancelled: event('ended', { state: 'cancelled' }),
      errored: event('ended', { state: 'errored' }),
    };
    const ids = [];
    for (const [state, last] of Object.entries(histories)) {
      const log = await addRun(bed.db, { provider: 'states' });
      await log.append([last]);
      ids.push(log.runId);
      expect(await list({ provider: 'states', state: state as RunFilter['state'] })).toEqual([log.runId]);
    }
    expect(await unfinishedRunIds(bed.db, { provider: 'states' })).toEqual(ids.slice(0, 3));
  });

  test("the judge's provider is in use like the agent's, and a regrade uses neither", async () => {
    const providers = { provider: 'of-agent', judge: 'of-judge' };
    const { runId } = await addRun(bed.db, providers);
    await addRun(bed.db, { ...providers, parent: { id: runId, kind: 'regrade', turn: null } });

    expect(await unfinishedRunIds(bed.db, { provider: 'of-agent' })).toEqual([runId]);
    expect(await unfinishedRunIds(bed.db, { provider: 'of-judge' })).toEqual([runId]);
  });

  test("a run with a parent begins with its log, and has its own copy of the parent's blobs", async () => {
    const save = (owner: string, blob: Blob): Promise<void> => bed.db.transaction((tx) => saveBlobs(tx, owner, [blob]));
    const parent = await addRun(bed.db);
    await parent.append([event('session_assigned'), event('session_started')], { key: 'start' });
    await parent.append(times(450, (index) => event('intervention', { message: `\0${index}` })));
    await save(parent.runId, { name: 'pack', content: Buffer.alloc(1_000_001) });
    const inherited = await RunLog.read(bed.db, parent.runId);
    const fork = await draftRun(bed.db, { parent: { id: parent.runId, kind: 'fork', turn: 0 } });
    await insertRun(bed.db, fork, { idempotencyKey: null, requestHash: 'hash' }, inherited);
    await save(parent.runId, { name: 'later', content: Buffer.of(1) });

    expect(await RunLog.read(bed.db, fork.id)).toEqual(inherited);
    expect((await getRun(bed.db, fork.id)).status).toEqual(parent.status);
    const sizes = [];
    for await (const { name, content } of readBlobs(bed.db, fork.id)) sizes.push([name, content.length]);
    expect(sizes).toEqual([['pack', 1_000_001]]);

    const log = new RunLog(bed.db, fork.id);
    expect(await log.append([event('queued')], { key: 'start' })).toBe(false);
    expect(await log.append([event('queued')])).toBe(true);
    expect(await RunLog.read(bed.db, parent.runId)).toEqual(inherited);
  });
}
