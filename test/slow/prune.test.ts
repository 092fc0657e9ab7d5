import { describe, expect, test } from 'vitest';
import { experimentEnded } from '../support/experiments.ts';
import { backends } from '../support/home.ts';
import { atFirst, bash, fileCheck, finish, held, turns } from '../support/scripts.ts';
import { serviceForFile, until } from '../support/service.ts';

describe.each(backends)('pruning on $name', ({ name, env }) => {
  const service = serviceForFile(env);
  const everything = { olderThanDays: 0 };
  const imagesOf = ({ workers }) => workers.flatMap(({ images }) => images);

  test('frees what is old, and leaves what a run still needs', async () => {
    const { client } = service;
    const checks = [fileCheck('set-up'), fileCheck('made')];
    const [old, inUse] = [
      await service.task({ checks, setup: 'touch set-up' }),
      await service.task({ checks, setup: 'touch set-up other' }),
    ];
    const quick = await service.model(turns(bash('head -c 300000 /dev/urandom > made')));
    const ended = await service.run({ task: old, model: quick.name });
    await service.run({ task: inUse, agent: 'nothing' });
    const last = held(finish());
    const slow = await service.model(turns(bash('touch made'), last));
    const live = await service.submit({ task: inUse, model: slow.name });
    await until(last.wasAsked);

    const exported = Buffer.from(await client.bytes(['runs', ended.id, 'export']));
    const young = await service.json(['prune']);
    expect([young.snapshots.runs, imagesOf(young)]).toEqual([0, []]);
    const foreseen = await client.prune({ ...everything, dryRun: true });
    expect((await client.diff(ended.id)).toString()).toContain('made');
    const pruned = await service.json(['prune', '--older-than', '0', '--shrink']);

    expect(pruned).toEqual({ ...foreseen, dryRun: false });
    expect(pruned.snapshots).toMatchObject({ runs: 2, bytes: expect.toSatisfy((bytes) => bytes > 300_000) });
    expect(imagesOf(pruned)).toEqual([expect.stringContaining('saved')]);
    const again = await client.prune(everything);
    expect([again.snapshots.runs, imagesOf(again)]).toEqual([0, []]);

    expect(await client.run(ended.id)).toEqual(ended);
    expect((await client.trajectory(ended.id)).steps.length).toBeGreaterThan(2);
    const needSnapshots = [
      () => client.diff(ended.id),
      () => client.fork(ended.id, { turn: 1 }),
      () => client.regrade(ended.id),
      () => client.bytes(['runs', ended.id, 'export']),
    ];
    for (const ask of needSnapshots) await expect(ask()).rejects.toThrow(`snapshots of run ${ended.id} were pruned`);
    expect((await client.results.import(exported)).outcome).toBe('imported');
    expect((await client.diff(ended.id)).toString()).toContain('made');

    last.release();
    expect((await service.ended(live)).score.percent).toBe(100);
    const anew = await service.run({ task: old, model: quick.name });
    expect(anew.score.percent).toBe(100);
    expect(await service.events(anew.id, 'prepared')).toMatchObject([{ setup: { cached: false } }]);
  });

  test.runIf(name === 'docker')("removes a task's built image, and not the one that it was built on", async () => {
    const Dockerfile = `FROM ${env.PROCTOR_IMAGE}\nRUN echo ${service.scratch} > /built\n`;
    const run = await service.run({
      task: await service.task({}, { 'environment/Dockerfile': Dockerfile }),
      agent: 'nothing',
    });
    const { backend } = await service.sandboxes(run.id);

    expect(imagesOf(await service.client.prune(everything))).toContain(run.provenance.image);
    expect(await backend.findImage(run.provenance.image)).toBeNull();
    expect(await backend.findImage(env.PROCTOR_IMAGE)).not.toBeNull();
  });

  test.runIf(name === backends.at(-1).name)('keeps the work that a retry goes on from', async () => {
    const model = await service.model(turns(bash('touch made'), atFirst([{ status: 404 }], finish())));
    const { id } = await service.client.experiments.submit({
      name: 'retried',
      tasks: [await service.task({ checks: [fileCheck('made')] })],
      arms: { only: { model: model.name } },
      retries: 0,
    });
    await experimentEnded(service, id);

    expect((await service.client.prune(everything)).snapshots.keptForRetry).toBe(1);
    await service.json(['experiments', 'retry', id]);
    await experimentEnded(service, id);
    const { items } = await service.client.runs({ experiment: id });
    expect(items).toMatchObject([{ score: { percent: 100 } }, { state: 'errored' }]);
    expect((await service.client.prune(everything)).snapshots).toMatchObject({ runs: 2, keptForRetry: 0 });
  });
});
