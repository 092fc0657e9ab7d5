import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Cluster, canCluster } from '../support/cluster.ts';
import { Home } from '../support/home.ts';
import { bash, held, linesCheck, turns } from '../support/scripts.ts';
import { until } from '../support/service.ts';

const line = (number: number) => bash(`echo ${number} >> lines.txt`);

test('a worker, and an API without one, name the servers that they need', async () => {
  const home = new Home();
  for (const command of [['worker'], ['serve', '--no-worker']]) {
    const { code, stderr } = await home.cli(command);
    expect([code, stderr]).toEqual([2, expect.stringContaining('set PROCTOR_DATABASE_URL and TEMPORAL_ADDRESS')]);
  }
  home.remove();
});

describe.skipIf(!canCluster)('an API and several workers', () => {
  let cluster: Cluster;
  let task: string;
  beforeAll(async () => {
    cluster = new Cluster({ PROCTOR_CONCURRENCY: '2' });
    await cluster.startAll();
    task = await cluster.task({ checks: [linesCheck(3)] });
  });
  afterAll(() => cluster.dispose());

  const noContainers = () => until(async () => (await cluster.containers()).length === 0);

  /** A run that has stored its first turn, and waits for its second reply. */
  async function midway(second = line(2), spec = {}) {
    const gate = held(second);
    const model = await cluster.model(
      turns(line(1), (request) => (gate.wasAsked() ? line(2) : gate(request)), line(3)),
    );
    const id = await cluster.submit({ task, model: model.name, ...spec });
    await until(gate.wasAsked, 60_000);
    return { id, model, release: gate.release, holder: await cluster.holderOf(id) };
  }

  test('with no worker, a run is refused and the preflight says why', async () => {
    await expect(cluster.submit({ task, agent: 'nothing' })).rejects.toThrow('no worker is running');
    expect((await cluster.client.preflight({})).checks).toContainEqual(
      expect.objectContaining({ name: 'sandbox', status: 'fatal', remedy: 'start one with: proctor worker' }),
    );
  });

  test('a worker with a full disk admits nothing and says why, until another joins', async () => {
    const full = await cluster.addWorker({ env: { PROCTOR_MIN_FREE_GIB: '1000000' } });
    const id = await cluster.submit({ task, agent: 'nothing' });

    expect((await cluster.event(id, 'queued')).reason).toMatch(
      /takes no run, as its disk is full, with [\d.]+ GiB free/,
    );
    expect((await cluster.cli(['status'])).stdout).toContain('its disk is full');
    const other = await cluster.addWorker();
    expect((await cluster.ended(id)).state).toBe('finished');
    expect(await cluster.holderOf(id)).toBe(other);
    expect(await full.stop()).toBe(0);
  });

  test("a worker on another backend is refused, and a worker's refusal of a task reaches the user", async () => {
    await expect(cluster.addWorker({ env: { PROCTOR_SANDBOX: 'bubblewrap' } })).rejects.toThrow(
      'set PROCTOR_SANDBOX=docker',
    );
    const folder = cluster.folder('secretive', {
      'task.toml': '[environment.env]\nTOKEN = "$' + '{SOME_TOKEN}"\n',
      'instruction.md': 'Do the work.',
      'tests/test.sh': 'true',
    });
    const refused = await cluster.cli(['run', folder, '--agent', 'nothing']);
    expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining('PROCTOR_ALLOW_ENV')]);
  });

  test('runs fill the places of all workers, and no more', async () => {
    await cluster.addWorker();
    const gate = held(line(1));
    const model = await cluster.model(turns(gate, line(2), line(3)));
    const ids = [];
    for (let count = 0; count < 5; count += 1) ids.push(await cluster.submit({ task, model: model.name }));
    await until(() => model.requests.length === 4, 60_000);

    expect((await cluster.client.service()).workers.map(({ taken }) => taken)).toEqual([2, 2]);
    expect(await cluster.event(ids[4], 'queued')).not.toHaveProperty('reason');
    gate.release();
    for (const id of ids) expect((await cluster.ended(id)).score.percent).toBe(100);
  });

  test('a frozen worker loses its run to another, and writes nothing when it comes back', async () => {
    const { id, release, holder } = await midway(bash('echo stale >> lines.txt'));
    holder.freeze();
    release();
    await until(async () => (await cluster.events(id, 'restored')).length, 90_000).finally(() => holder.thaw());

    expect((await cluster.ended(id)).score.percent).toBe(100);
    expect(await cluster.events(id, 'moved')).toMatchObject([{ from: holder.name }]);
    expect(JSON.stringify(await cluster.events(id))).not.toContain('stale');
    await noContainers();
    await until(() => readdirSync(join(holder.home, 'workers/1/snapshots')).length === 0);
  });

  test('the run of a worker that is gone for good goes on from its last snapshot', async () => {
    const { id, model, holder } = await midway();
    await holder.kill();

    expect((await cluster.ended(id)).score.percent).toBe(100);
    expect(model.requests.map(({ turn }) => turn)).toEqual([1, 2, 2, 3, 4]);
    expect(await cluster.events(id, 'sandbox_lost')).toMatchObject([
      { byAgent: false, message: `it stayed on worker ${holder.name}` },
    ]);
    await noContainers();
  });

  test('a worker that is started again keeps its name and its sandboxes', async () => {
    const { id, holder } = await midway();
    const { name } = holder;
    await holder.kill();
    await holder.start();

    expect((await cluster.ended(id)).score.percent).toBe(100);
    expect([holder.name, await cluster.events(id, 'restored')]).toEqual([name, []]);
  });

  test('a draining worker takes no run, ends the one that it has, and exits', async () => {
    const { id, release, holder } = await midway();
    const stopped = holder.stop();
    await until(async () => (await cluster.client.service()).workers[0].closed);
    const later = await cluster.submit({ task, agent: 'nothing' });
    expect((await cluster.event(later, 'queued')).reason).toContain('it is draining');
    release();

    expect(await stopped).toBe(0);
    await cluster.addWorker({ args: ['--drain', '0'] });
    expect((await cluster.ended(id)).score.percent).toBe(100);
    expect(await cluster.events(id, 'moved')).toEqual([]);
    expect((await cluster.ended(later)).state).toBe('finished');
  });

  test('when the time to drain is up, the reply in flight is stored and the run is handed over', async () => {
    const { id, model, release, holder } = await midway();
    await cluster.addWorker();
    const stopped = holder.stop();
    await until(async () => (await cluster.client.service()).workers.some(({ closed }) => closed));
    await new Promise((resolve) => setTimeout(resolve, 1000));
    release();

    expect(await stopped).toBe(0);
    expect((await cluster.ended(id)).score.percent).toBe(100);
    expect(model.requests.map(({ turn }) => turn)).toEqual([1, 2, 3, 4]);
    expect(await cluster.events(id, 'moved')).toHaveLength(1);
    await noContainers();
  });

  test('a run can be cancelled while its worker is dead and no other may take it', async () => {
    const { id, holder } = await midway();
    await holder.kill();
    await cluster.addWorker({ env: { PROCTOR_MIN_FREE_GIB: '1000000' } });

    expect((await cluster.cancel(id)).state).toBe('cancelled');
    await noContainers();
  });
});
