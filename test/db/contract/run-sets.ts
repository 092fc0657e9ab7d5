import { eq } from 'drizzle-orm';
import { expect, test } from 'vitest';
import { RunSets } from '../../../db/run-sets.ts';
import { insertRun } from '../../../db/runs.ts';
import { heads } from '../../../db/schema.ts';
import { saveTask } from '../../../db/tasks.ts';
import { ended, regraded, taskNamed } from '../../support/stored-runs.ts';
import type { DatabaseBed } from '../database-bed.ts';

export function runSetsContract(bed: DatabaseBed): void {
  const setStatus = (id, status, seq) => bed.db.update(heads).set({ status, seq }).where(eq(heads.runId, id));

  async function store(...stored) {
    for (const { definition, status } of stored) {
      await saveTask(bed.db, definition.task, []);
      await insertRun(bed.db, definition, { idempotencyKey: null, requestHash: 'hash' });
      await setStatus(definition.id, status, 1);
    }
    return stored.map(({ definition }) => definition);
  }

  const idsIn = async (set, tasks = []) => (await new RunSets(bed.db).attempts(set, tasks)).map(({ id }) => id);

  test('a set is named by ids, an arm, a setup or a key, and narrowed by task', async () => {
    const spec = { systemPrompt: { append: 'NUL \0 and half a pair \ud800' } };
    const inArm = (arm) => ({ experiment: { id: 'sets', arm, repeat: 1 } });
    const [a, b, c] = await store(
      ended('PP', { spec, task: taskNamed('one'), definition: inArm('old') }),
      ended('PP', { spec, task: taskNamed('two'), definition: inArm('old') }),
      ended('PP', { task: taskNamed('two'), definition: inArm('new "a", {b}') }),
    );

    expect(await idsIn({ runs: [c.id, a.id, a.id] })).toEqual([a.id, c.id]);
    expect(await idsIn({ experiment: 'sets', arm: 'new "a", {b}' })).toEqual([c.id]);
    expect(await idsIn({ setup: a.setup.slice(0, 8) })).toEqual([a.id, b.id]);
    expect(await idsIn({ setup: a.setup }, ['two'])).toEqual([b.id]);
    expect(await idsIn({ setup: a.setup }, [a.task.digest.slice(0, 12)])).toEqual([a.id]);
    expect(await idsIn({ key: b.key })).toEqual([b.id]);
    const pool = await new RunSets(bed.db).pool({ experiments: ['sets'], setups: [a.setup], tasks: ['one'] });
    expect(pool.runs.map(({ id }) => id)).toEqual([a.id]);

    await expect(idsIn({ runs: [a.id, 'x", {y}'] })).rejects.toThrow('there is no run "x\\", {y}"');
    await expect(idsIn({ experiment: 'sets', arm: 'odl' })).rejects.toThrow('did you mean "old"?');
    await expect(idsIn({ experiment: 'none', arm: 'old' })).rejects.toThrow('there is no experiment "none"');
    await expect(idsIn({ key: '00000000' })).rejects.toThrow('no run has the key 00000000');
    await expect(idsIn({ key: b.key }, ['three'])).rejects.toThrow('there is no task "three"');
    await expect(idsIn({ key: b.key }, ['one'])).rejects.toThrow('no run of the given tasks');
  });

  test('the start of two hashes is refused', async () => {
    await store(...['abcdef010', 'abcdef011'].map((setup) => ended('PP', { definition: { setup } })));
    await expect(idsIn({ setup: 'abcdef01' })).rejects.toThrow('more than one setup');
  });

  test('a failed grading leads to its regrade and a regrade to its work, though their hashes differ', async () => {
    const failed = ended('II', { task: taskNamed('mended') });
    const failedAgain = regraded(failed, 'II');
    const [work, , regrade] = await store(failed, failedAgain, regraded(failedAgain, 'PP'));

    for (const set of [{ key: work.key }, { runs: [regrade.id] }])
      expect(await new RunSets(bed.db).attempts(set)).toMatchObject([{ id: regrade.id, work: work.id, flaw: null }]);
  });

  test('a run is read again once its log has grown', async () => {
    const run = ended('PP', { task: taskNamed('slow') });
    const [{ id }] = await store({ ...run, status: { ...run.status, outcome: null } });
    const sets = new RunSets(bed.db);

    expect(await sets.attempts({ runs: [id] })).toMatchObject([{ flaw: 'pending' }]);
    await setStatus(id, run.status, 2);
    expect(await sets.attempts({ runs: [id] })).toMatchObject([{ flaw: null }]);
  });
}
