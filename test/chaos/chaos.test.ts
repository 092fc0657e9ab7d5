/** `npm run chaos`. CHAOS_RUNS and CHAOS_SEED change its size and its draws. The model is scripted. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { seededRandom } from '../../core/statistics/random.ts';
import { Cluster } from '../support/cluster.ts';
import { allOf } from '../support/experiments.ts';
import { bash, fileCheck, finish, linesCheck } from '../support/scripts.ts';
import { type Freeze, faultsOf } from './faults.ts';

const runs = Number(process.env.CHAOS_RUNS ?? 200);
const seed = Number(process.env.CHAOS_SEED ?? 1);
const lines = 4;
/** With no fault, an arm that skips a line fails the first check, and one that makes no file the second. */
const arms = { whole: 100, 'skips-a-line': 25, 'makes-no-file': 75, idle: 0 };

const cluster = new Cluster({ PROCTOR_CONCURRENCY: '3', PROCTOR_LEASE_SECONDS: '10' });
beforeAll(async () => {
  await cluster.startAll();
  for (let count = 0; count < 3; count += 1) await cluster.addWorker();
});
afterAll(() => cluster.dispose());

function reply(arm: string, turn: number) {
  if (turn > lines) return finish();
  const writes = arm !== 'idle' && !(arm === 'skips-a-line' && turn === 2);
  const makesFile = turn === lines && ['whole', 'skips-a-line'].includes(arm);
  return bash(`${writes ? `echo ${turn} >> lines.txt` : 'true'}; sleep 0.3; ${makesFile ? 'touch made' : 'true'}`);
}

/** A run is known to the provider by its arm and its seed. */
const nameOf = (arm: string, runSeed: number, turn: number) => `${arm} ${runSeed} ${turn}`;

test(`${runs} runs end with their fault-free scores, under seed ${seed}`, {
  timeout: 600_000 + runs * 30_000,
}, async () => {
  const moods = seededRandom(seed + 1);
  const asked = [];
  const model = await cluster.model(
    async (request) => {
      const [, arm] = /You are (\S+)\.$/m.exec(request.body.messages[0].content);
      const mood = moods();
      asked.push({ name: nameOf(arm, request.raw.seed, request.turn), at: Date.now(), by: cluster.senderOf(request) });
      await sleep(mood * 600);
      if (mood < 0.08) return { status: 429, headers: { 'retry-after': '1' } };
      return mood < 0.12 ? { status: 500 } : reply(arm, request.turn);
    },
    { maxConcurrent: 6 },
  );
  const { id } = await cluster.client.experiments.submit({
    name: 'chaos',
    tasks: [await cluster.task({ checks: [{ ...linesCheck(lines), weight: 3 }, fileCheck('made')] })],
    defaults: { model: model.name, judge: false },
    arms: Object.fromEntries(Object.keys(arms).map((arm) => [arm, { systemPrompt: { append: `You are ${arm}.` } }])),
    repeats: Math.ceil(runs / Object.keys(arms).length),
    concurrency: 12,
    // A second attempt would hide a run that a fault had ended.
    retries: 0,
  });

  const random = seededRandom(seed);
  const freezes: Freeze[] = [];
  const faults = Object.entries(faultsOf(cluster, random, freezes));
  const struck = Object.fromEntries(faults.map(([name]) => [name, 0]));
  const startedAt = Date.now();
  // Each round has every fault once, so that a short run meets them too.
  for (let round = []; !(await cluster.client.experiments.get(id).catch(() => null))?.endedAt; ) {
    if (round.length === 0) round = [...faults];
    const [[name, strike]] = round.splice(Math.floor(random() * round.length), 1);
    await sleep(1000 + random() * 5000);
    await strike();
    struck[name] += 1;
  }

  const ended = await allOf((page) => cluster.client.runs(page));
  const logs = [];
  for (const run of ended) logs.push({ run, events: await cluster.events(run.id) });
  const count = (type: string) => logs.flatMap(({ events }) => events.filter((event) => event.type === type)).length;
  console.table({
    ...struck,
    seconds: Math.round((Date.now() - startedAt) / 1000),
    'runs moved': count('moved'),
    'sandboxes restored': count('restored'),
    'replies stored': count('reply'),
    'model requests': asked.length,
  });

  expect(ended.length).toBeGreaterThanOrEqual(runs);
  const astray = logs.filter(({ run }) => run.state !== 'finished' || run.score.percent !== arms[run.experiment.arm]);
  expect(astray.map(({ run: { id, state, error, checks }, events }) => ({ id, state, error, checks, events }))).toEqual(
    [],
  );

  const storedAt = new Map(
    logs.flatMap(({ run, events }) =>
      events
        .filter(({ type }) => type === 'reply')
        .map(({ turn, at }) => [nameOf(run.experiment.arm, run.spec.seed, turn), Date.parse(at)]),
    ),
  );
  expect(storedAt.size).toBe(ended.length * (lines + 1));
  // A worker that froze between reading the log and sending its request cannot know what was stored meanwhile.
  const couldNotKnow = ({ name, by }) =>
    freezes.some(({ worker, from, until }) => worker === by && from < storedAt.get(name) && storedAt.get(name) < until);
  const boughtAgain = asked.filter((request) => !(request.at <= storedAt.get(request.name)) && !couldNotKnow(request));
  expect(boughtAgain.map(({ name }) => name)).toEqual([]);

  const temporal = cluster.temporal();
  const leftovers = async () => ({
    containers: (await cluster.containers()).map(({ Names }) => Names[0]),
    places: await cluster.query("select run_id from heads where place <> 'none'"),
    slots: await cluster.query('select * from provider_slots'),
    workflows: (await temporal.workflow.count("ExecutionStatus = 'Running'")).count,
    snapshots: cluster.workers.filter(({ isUp }) => isUp).flatMap(({ home }) => foldersIn(join(home, 'workers/1'))),
  });
  const nothing = { containers: [], places: [], slots: [], workflows: 0, snapshots: [] };
  await expect.poll(leftovers, { timeout: 90_000, interval: 1000 }).toEqual(nothing);
});

function foldersIn(folder: string) {
  return readdirSync(folder).includes('snapshots') ? readdirSync(join(folder, 'snapshots')) : [];
}
