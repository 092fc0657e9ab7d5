import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { answer, loopAgent } from '../support/command-agent.ts';
import { experimentEnded, usage } from '../support/experiments.ts';
import { atFirst, bash, fileCheck, linesCheck, toolResults, turns, userMessages } from '../support/scripts.ts';
import { serviceForFile } from '../support/service.ts';

const [home, abroad] = [serviceForFile(), serviceForFile()];
const append = (line: number) => ({ ...bash(`echo ${line} >> lines.txt`), usage });
const folder = home.folder('mine', { 'tidy.sh': 'touch tidied' });
const outline = ({ steps }) => steps.map(({ source, extra }) => extra?.origin ?? source).join(' ');
const ids: Record<string, string> = {};
let task: string;

beforeAll(async () => {
  task = await home.task({ checks: [linesCheck(2), fileCheck('tidied')] });
  const { name: model } = await home.model(turns(append(1), append(2), answer));
  const command = `${loopAgent.command}; sh "$PROCTOR_AGENT_FOLDER/tidy.sh"`;
  const agent = { ...loopAgent, command, folder: (await home.json(['agents', 'add', folder])).digest };
  ids.command = (await home.run({ task, agent, model })).id;
  ids.pi = (await home.run({ task, agent: 'pi', model })).id;
}, 300_000);

test('a forked command starts again on the files of that turn, with the new model and the message', async () => {
  const model = await home.model(turns(bash('cat lines.txt'), append(2), answer));
  const fork = await home.json(['fork', ids.command, '--turn', '1', '--model', model.name, '--message', 'One more.']);

  expect(fork).toMatchObject({ score: { percent: 100 }, usage: { turns: 3 }, relaunches: { restarted: 1 } });
  expect(userMessages(model.requests[0])).toEqual(['Do the work.', 'One more.']);
  expect(toolResults(model.requests[1])).toEqual(['1\n']);
  expect(outline(await home.client.trajectory(fork.id))).toBe(
    'task agent relaunch task operator agent agent agent exit',
  );
});

test("a forked CLI resumes that turn's conversation, and one that had finished reads the message", async () => {
  const model = await home.model(atFirst([append(2), answer, bash('touch tidied')], answer));
  const early = await home.json(['fork', ids.pi, '--turn', '1', '--model', model.name]);
  expect(early).toMatchObject({ score: { percent: 50 }, usage: { turns: 2 }, relaunches: { resumed: 1 } });
  expect(toolResults(model.requests[0])).toHaveLength(1);

  const late = await home.json(['fork', ids.pi, '--turn', '3', '--model', model.name, '--message', 'Tidy up.']);
  expect(late).toMatchObject({ score: { percent: 100 }, assisted: ['operator'] });
  expect(toolResults(model.requests[2])).toHaveLength(2);
  expect(outline(await home.client.trajectory(late.id))).toBe(
    'system task agent agent agent exit relaunch operator agent agent exit',
  );
});

test('a fork of the last turn, with no message, is only graded', async () => {
  const fork = await home.json(['fork', ids.command, '--turn', '3']);
  expect(fork).toMatchObject({ stopReason: 'done', score: { percent: 100 }, usage: { turns: 0 } });
});

test('what a command does after its last call is in its diff and its score by turn', async () => {
  expect(String(await home.client.diff(ids.command))).toContain('b/tidied');
  const { points } = await home.json(['score-by-turn', ids.command]);
  expect(points.map(({ turn, percent }) => [turn, percent])).toEqual([
    [0, 0],
    [1, 0],
    [2, 50],
    [3, 100],
  ]);
});

test('runs move with their saved sessions but not their folder, which only a fork needs', async () => {
  await home.json(['export', ids.command, ids.pi]);
  await abroad.json(['import', join(home.scratch, 'results')]);
  for (const id of Object.values(ids))
    expect((await abroad.client.trajectory(id)).steps).toEqual((await home.client.trajectory(id)).steps);
  expect(await abroad.json(['regrade', ids.command])).toMatchObject({ score: { percent: 100 }, changedChecks: [] });

  const model = await abroad.model(() => answer);
  const fork = (id: string) => abroad.json(['fork', id, '--turn', '2', '--model', model.name]);
  expect(await fork(ids.pi)).toMatchObject({ stopReason: 'done', score: { percent: 50 } });
  expect(toolResults(model.requests[0])).toHaveLength(2);
  await expect(fork(ids.command)).rejects.toThrow(/proctor agents add FOLDER/);
  await abroad.json(['agents', 'add', folder]);
  expect(await fork(ids.command)).toMatchObject({ score: { percent: 100 } });
});

test("an experiment's retry goes on from the last turn of an attempt that errored", async () => {
  const broken = { status: 500, headers: { 'retry-after': '0' }, body: { error: { message: 'broken' } } };
  const model = await home.model(atFirst([append(1), ...Array(8).fill(broken), append(2)], answer));
  const arms = { pi: { agent: 'pi', model: model.name } };
  const { id } = await home.client.experiments.submit({ name: 'retried', tasks: [task], arms });

  expect(await experimentEnded(home, id, 280_000)).toMatchObject({ ledger: { scored: 1 }, retries: 1 });
  const [retry, first] = (await home.client.runs({ experiment: id })).items;
  expect(first).toMatchObject({ state: 'errored', usage: { turns: 1 } });
  expect(retry).toMatchObject({ score: { percent: 50 }, usage: { turns: 3 }, relaunches: { resumed: 1 } });
}, 300_000);

test('doctor installs an agent, and says when its provider is on another wire', async () => {
  const { name: model } = await home.model(() => answer);
  const agentCheck = async (subjects) =>
    (await home.client.preflight(subjects)).checks.find(({ name }) => name === 'agent');
  expect(await agentCheck({ agent: 'codex', model })).toMatchObject({
    status: 'fatal',
    detail: expect.stringContaining('speaks the chat wire'),
  });
  const { checks } = await home.json(['doctor', '--agent', 'pi']);
  expect(checks).toContainEqual(
    expect.objectContaining({ name: 'agent', detail: expect.stringMatching(/^pi [\d.]+ is installed for/) }),
  );
});
