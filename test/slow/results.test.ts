import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { unpackResult } from '../../activities/results/archive.ts';
import { hashOf } from '../../core/fingerprint.ts';
import { cast, plans } from '../support/cast.ts';
import { bash, fileCheck, finish, held, linesCheck, turns } from '../support/scripts.ts';
import { serviceForFile, until } from '../support/service.ts';

const [home, abroad] = [serviceForFile(), serviceForFile()];
const out = join(home.scratch, 'results');
const apiKey = 'sk-not-for-exports';
const counting = turns(bash('echo 1 > lines.txt'), bash(String.raw`echo 2 >> lines.txt; printf '\0\377' > é.bin`));
const read = (...path: string[]) => readFileSync(join(out, ...path), 'utf8');
const outcomes = ({ stdout }) => JSON.parse(stdout).items.map(({ outcome, detail }) => detail ?? outcome);
const ids: Record<string, string> = {};

/** A copy of an exported folder, with each file changed by its function. */
function copyOf(id: string, name: string, changes: Record<string, (text: string) => string> = {}) {
  const folder = join(home.scratch, name);
  cpSync(join(out, id), folder, { recursive: true });
  for (const [file, change] of Object.entries(changes)) writeFileSync(join(folder, file), change(read(id, file)));
  return folder;
}

/** The plain run with other fields and right checksums, as `tar` packs it. */
function redefined(fields: object) {
  const changed = (file: string) => ({ ...JSON.parse(read(ids.plain, file)), ...fields });
  const [run, definition, manifest] = [changed('run.json'), changed('definition.json'), changed('manifest.json')];
  Object.assign(manifest.checksums, { run: hashOf(run), definition: hashOf(definition) });
  const folder = copyOf(ids.plain, hashOf(fields), {
    'run.json': () => JSON.stringify(run),
    'definition.json': () => JSON.stringify(definition),
    'manifest.json': () => JSON.stringify(manifest),
  });
  return execFileSync('tar', ['czf', '-', '-C', folder, '.']);
}

beforeAll(async () => {
  const checks = [linesCheck(2), fileCheck('absent')];
  const task = await home.task({ checks }, { 'workspace/kept.txt': 'kept\r\n' });
  const model = await home.model(counting, { apiKey });
  const team = await home.model(cast({ planner: plans({ a: [], b: [] }), a: turns(bash('touch a')) }));
  ids.plain = (await home.run({ task, model: model.name })).id;
  ids.parallel = await home.submit({ task, model: team.name, harness: 'parallel', judge: { every: 1 } });
  ids.fork = (await home.client.fork(ids.plain, { turn: 1, message: 'Go on.' })).id;
  ids.regrade = (await home.client.regrade(ids.plain)).id;
  ids.errored = await home.submit({ task: await home.task({ setup: 'false' }), agent: 'nothing' });
  for (const id of Object.values(ids)) await home.ended(id);
  await home.json(['export', ...Object.values(ids)]);
});

test('a folder can be read without Proctor, and shares its task and starting state with the next', async () => {
  expect(read(ids.plain, 'README.md')).toContain('| Score | 1 of 2 |');
  expect(read(ids.plain, 'diff.patch')).toBe(String(await home.client.diff(ids.plain)));
  expect(JSON.parse(read(ids.plain, 'run.json'))).toEqual(await home.client.run(ids.plain));
  expect(JSON.parse(read(ids.plain, 'trajectory.json'))).toEqual(await home.client.trajectory(ids.plain));
  expect(readdirSync(join(out, ids.plain, 'checks'))).toEqual(['01-each-line-once.txt', '02-absent.txt']);
  for (const file of ['task.tar.gz', 'start.pack']) expect(statSync(join(out, ids.plain, file)).nlink).toBe(4);
  expect(outcomes(await home.cli(['export', ids.plain, '--json']))).toEqual(['present']);
});

test('bad folders store nothing, and do not stop a good one that git checked out with CRLF', async () => {
  const crlf = (text: string) => `\ufeff${text.replaceAll('\n', '\r\n')}`;
  copyOf(ids.plain, 'mixed/1', { 'manifest.json': (text) => text.replace('"version": 1', '"version": 2') });
  truncateSync(join(copyOf(ids.plain, 'mixed/2'), 'snapshots.pack'), 100);
  cpSync(join(out, ids.parallel, 'snapshots.pack'), join(copyOf(ids.plain, 'mixed/3'), 'snapshots.pack'));
  rmSync(join(copyOf(ids.plain, 'mixed/4'), 'task.tar.gz'));
  const texts = ['manifest.json', 'run.json', 'definition.json', 'events.jsonl'];
  copyOf(ids.errored, 'mixed/5', Object.fromEntries(texts.map((file) => [file, crlf])));

  const result = await abroad.cli(['import', join(home.scratch, 'mixed'), '--json']);

  const expected = [
    'version 2 .* upgrade',
    'not a whole pack',
    'lack a snapshot',
    'task.tar.gz is missing',
    '^imported$',
  ];
  expect(outcomes(result)).toEqual(expected.map((words) => expect.stringMatching(words)));
  expect(result.code).toBe(2);
  expect((await abroad.client.runs()).items.map(({ id }) => id)).toEqual([ids.errored]);
  expect((await abroad.client.tasks()).items).toHaveLength(1);
});

test('runs arrive whole and marked, and a second import changes nothing, there or at home', async () => {
  const namesake = await abroad.task();
  await abroad.json(['import', out]);
  expect((await abroad.client.task((await home.client.run(ids.plain)).task.name)).digest).toBe(namesake);
  for (const id of Object.values(ids)) {
    expect(await abroad.client.run(id)).toEqual({ ...(await home.client.run(id)), importedAt: expect.any(String) });
    expect(await abroad.events(id)).toEqual(await home.events(id));
    expect(await abroad.client.diff(id)).toEqual(await home.client.diff(id));
  }
  for (const service of [abroad, home]) {
    const before = await service.client.runs();
    expect(outcomes(await service.cli(['import', out, '--json']))).toEqual(Array(5).fill('present'));
    expect(await service.client.runs()).toEqual(before);
  }
  const again = await unpackResult(await abroad.client.results.export(ids.plain));
  expect(String(again.get('manifest.json'))).toBe(read(ids.plain, 'manifest.json'));
});

test('an imported run can be graded again and forked', async () => {
  const key = (await home.client.run(ids.plain)).provenance.provider;
  const model = await abroad.model(counting, { key });
  const regrade = await abroad.ended((await abroad.client.regrade(ids.plain)).id);
  const fork = await abroad.ended((await abroad.client.fork(ids.plain, { turn: 1 })).id);

  expect(regrade).toMatchObject({ changedChecks: [], score: { percent: 50 }, importedAt: null });
  expect(fork).toMatchObject({ score: { percent: 50 }, importedAt: null });
  expect(model.requests.map(({ turn }) => turn)).toEqual([2, 3]);
  expect(await abroad.client.diff(fork.id)).toEqual(await home.client.diff(ids.plain));
});

test("an id that is here with other content is refused, also in tar's own archive", async () => {
  const archive = redefined({ createdAt: '2020-01-01T00:00:00.000Z' });
  await expect(abroad.client.results.import(archive)).rejects.toThrow('with other content is here already');
});

test('a run keeps its experiment and arm, and can be exported by them', async () => {
  const experiment = { id: 'exp-elsewhere', arm: '=b', repeat: 1 };
  await abroad.client.results.import(redefined({ id: 'run-of-an-arm', experiment }));
  const { items } = await abroad.json(['export', '--experiment', experiment.id]);
  expect(items).toMatchObject([{ id: 'run-of-an-arm', outcome: 'exported' }]);
  expect(await abroad.client.run('run-of-an-arm')).toMatchObject({ experiment });
});

test('a run is exported only once it has ended, and then without the key that its model gave away', async () => {
  const answer = held({ ...finish(), text: `I was called with ${apiKey}.` });
  const id = await home.submit({ model: (await home.model(answer)).name });
  await until(answer.wasAsked);
  expect(outcomes(await home.cli(['export', id, '--json']))).toEqual([expect.stringContaining('has not ended')]);
  expect(existsSync(join(out, id))).toBe(false);
  answer.release();
  await home.ended(id);

  const archive = await home.client.results.export(id);
  const all = [...(await unpackResult(archive)).values()].join('');
  expect(all).toContain('I was called with ***.');
  expect(all).not.toContain(apiKey);
  const atOnce = await Promise.all([abroad, abroad].map(({ client }) => client.results.import(archive)));
  expect(atOnce.map(({ outcome }) => outcome).sort()).toEqual(['imported', 'present']);
  expect(await home.client.results.import(await abroad.client.results.export(id))).toEqual({ id, outcome: 'present' });
});

test('a key in any snapshot stops the export, unless it is said to be public', async () => {
  const model = await home.model(turns(bash('echo sk-no-$((1))-needed > key'), bash('rm key')), {
    apiKey: 'sk-no-1-needed',
  });
  const { id } = await home.run({ model: model.name });
  await expect(home.client.results.export(id)).rejects.toThrow(`${model.key} is in a snapshot of the workspace`);
  expect(outcomes(await home.cli(['export', id, '--public', model.key, '--json']))).toEqual(['exported']);
});
