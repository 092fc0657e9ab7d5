import { expect, test } from 'vitest';
import { NotFoundError } from '../../../core/errors.ts';
import { findSubmittedRun, getRun, insertRun, listRuns, type RunFilter, unfinishedRunIds } from '../../../db/runs.ts';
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
}
