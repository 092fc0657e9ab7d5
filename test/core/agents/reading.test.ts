import { describe, expect, test } from 'vitest';
import { formatRun } from '../../../cli/runs/format.ts';
import { nextLaunch } from '../../../core/agents/launches.ts';
import { trajectorySchema } from '../../../core/atif/schema.ts';
import { trajectoryOf } from '../../../core/atif/trajectory.ts';
import { conditionsOf } from '../../../core/comparison/conditions.ts';
import { reviewConditions } from '../../../core/comparison/review-conditions.ts';
import { continuedLog } from '../../../core/continued-log.ts';
import { describeArm, designWarnings } from '../../../core/experiments/design.ts';
import { forkLog } from '../../../core/fork.ts';
import { openTurns } from '../../../core/gateway/turns.ts';
import { buildLeaderboard } from '../../../core/leaderboard/build.ts';
import { describeEvent } from '../../../core/render/describe-event.ts';
import { runOf } from '../../../core/run.ts';
import { changesOf } from '../../../core/score-by-turn.ts';
import { ended, summarised } from '../../support/stored-runs.ts';
import { bash, definitionOf, TestRun } from '../../support/test-run.ts';

const pi = { name: 'pi', version: '1.0.0' } as const;
const session = 'main';

function ask(run: TestRun, thread: string, inputs: Record<string, string> = {}, fields = {}) {
  const said = Object.entries(inputs).map(([role, text]) => ({ role, text }));
  const exchange = { wire: 'chat', thread, inputs: said, guidance: [], anchor: null, position: '', answer: {} };
  run.reply(session, [bash], { exchange, interventions: [], ...fields });
}

function keep(run: TestRun, turn: number) {
  const results = [{ id: `call-${turn}-0`, name: 'bash', text: 'ok', isError: false, seconds: 0 }];
  run.append({
    type: 'results',
    session,
    turn,
    runTurn: turn,
    results,
    snapshot: `at-${turn}`,
    saved: `saved-${turn}`,
  });
}

/** Turn 2 hands turns 3 and 4 to a subagent, 5 is a compaction, and 6 reads a message after a crash. */
function worked(): TestRun {
  const run = new TestRun({ agent: { ...pi, args: ['--name', 'a b'] } }).wave();
  run.append({ type: 'launched', session, from: 'start' });
  ask(run, 'main', { system: 'You are Pi.', user: '<task>Do it.</task>' });
  keep(run, 1);
  ask(run, 'main', { user: 'A reminder of its own.' });
  ask(run, 'subagent:a', { system: 'You help.', user: 'Look.' });
  keep(run, 3);
  ask(run, 'subagent:a');
  keep(run, 4);
  keep(run, 2);
  ask(run, 'compaction', { user: 'Summarise.' }, { parts: [{ type: 'text', text: 'So far.' }] });
  run.intervene('Hurry.');
  const interventions = [run.events.length];
  keep(run, 5);
  run.append({ type: 'launched', session, from: 'session' });
  ask(run, 'main', {}, { interventions });
  keep(run, 6);
  return run.append({ type: 'exited', session, exitCode: 1, output: 'a\nbye\n', seconds: 1, snapshot: 'at-exit' });
}

const outline = ({ steps }) => steps.map(({ source, extra }) => extra?.origin ?? source).join(' ');

describe('its trajectory', () => {
  test("has the agent's own name and messages, and a subagent for each other thread", () => {
    const trajectory = trajectorySchema.parse(trajectoryOf(worked()));
    expect(trajectory.agent).toEqual({ name: 'pi', version: '1.0.0', model_name: 'test/a' });
    expect(outline(trajectory)).toBe('system task agent agent agent subagent compaction relaunch operator agent exit');
    expect(trajectory.steps.slice(0, 2).map(({ message }) => message)).toEqual(['You are Pi.', '<task>Do it.</task>']);
    expect(trajectory.subagent_trajectories.map((each) => [each.trajectory_id, each.steps.length])).toEqual([
      ['run/main/subagent:a', 4],
      ['run/main/summary-5', 2],
    ]);
    expect(trajectory.final_metrics.total_prompt_tokens).toBe(6 * 90);
  });

  test('has the instruction even if no model was asked', () => {
    const trajectory = trajectoryOf(new TestRun({ agent: { command: 'true' }, model: undefined }).wave());
    expect(trajectory).toMatchObject({
      agent: { name: 'command', version: 'unknown' },
      steps: [{ message: 'Do it.' }],
    });
  });
});

test('show and events name its set-up, its relaunches, its threads and its last words', () => {
  const { definition, status, events } = worked();
  const shown = formatRun(runOf(definition, status));
  for (const row of [/agent +pi 1\.0\.0 test\/a/, /arguments +--name "a b"/, /relaunched +1 from its saved session/])
    expect(shown).toMatch(row);
  expect(events.map(describeEvent)).toEqual(
    expect.arrayContaining(['turn 3 (subagent:a): $ make', 'the agent exited with code 1: bye']),
  );
});

test('score by turn includes what it did after its last call', () => {
  expect(changesOf(worked().events).at(-1)).toMatchObject({ turn: 6, snapshot: 'at-exit', before: 'at-6' });
});

describe('a fork', () => {
  function fork(turn: number, changesModel = false) {
    const log = forkLog(worked().log, { parent: 'parent', turn, changesModel, now: new Date(0) });
    const run = new TestRun({ agent: pi }).load(log);
    const own = run.session(session);
    const { from } = nextLaunch(run.events, own, pi);
    return { ...own, from, open: openTurns(own).map(({ turn }) => turn), status: run.status };
  }

  test.each([1, 2, 3, 4, 5, 6])('after turn %i resumes with the files and the session of that turn', (turn) => {
    expect(fork(turn)).toMatchObject({ from: 'session', snapshot: `at-${turn}`, saved: `saved-${turn}` });
  });

  test("starts afresh from turn 0, and counts none of its parent's relaunches", () => {
    expect(fork(0)).toMatchObject({ from: 'start', snapshot: 'start', turns: [] });
    expect(fork(6).status.relaunches).toEqual({ resumed: 0, restarted: 0 });
  });

  test('within a subagent keeps the reply that began it, unless the model changes', () => {
    expect([fork(3).open, fork(3, true).open]).toEqual([[2], []]);
  });
});

test("a retry keeps no saved session that may hold an operator's message", () => {
  const retry = new TestRun({ agent: pi }).load(continuedLog(worked().log, 'parent', new Date(0)));
  expect(retry.session(session)).toMatchObject({ saved: 'saved-2', snapshot: 'at-2', turns: { length: 5 } });
});

describe('comparing', () => {
  const objections = (baseline, candidate, vary: string[]) => {
    const [a, b] = [baseline, candidate].map((spec) => [conditionsOf(definitionOf(spec))]);
    return reviewConditions({ baseline: a, candidate: b }, vary).objections.map(({ problem }) => problem.split(' ')[0]);
  };
  const command = (folder: string) => ({ agent: { command: 'go', folder: folder.repeat(64) } });

  test.each([
    [{}, { agent: pi }, [], ['agent']],
    [{}, { agent: pi }, ['agent'], []],
    [{ judge: false }, { agent: pi, judge: true }, ['agent'], ['judge']],
    [{ agent: pi }, { agent: { command: 'go' }, judge: true }, ['agent'], ['judge']],
    [{ agent: 'pi' }, { agent: { name: 'pi', args: [] } }, [], []],
    [{ agent: 'pi' }, { agent: { ...pi, args: ['-x'] } }, ['agent.version'], ['agent.args']],
    [{ agent: pi }, { agent: { ...pi, config: { 'a.md': '' } } }, [], ['agent.config.a.md']],
    [{ agent: pi }, { agent: { ...pi, config: { 'a.md': '' } } }, ['agent'], []],
    [command('a'), command('b'), [], ['agent.folder']],
  ])('%j with %j, varying %j, is refused for %j', (baseline, candidate, vary, expected) => {
    expect(objections(baseline, candidate, vary)).toEqual(expected);
  });

  test('the leaderboard tells agents on one model apart, and set-ups of one agent', () => {
    const specs = [{}, { agent: pi }, { agent: { ...pi, args: ['-x'] } }, command('a'), command('b')];
    const { runs, attemptOf } = summarised(specs.map((spec) => ended('PP', { spec })));
    expect(buildLeaderboard(runs, attemptOf).setups.map(({ label }) => label)).toEqual([
      'test/a',
      'pi 1.0.0 test/a',
      'pi 1.0.0 test/a agent.args=["-x"]',
      'command "go" test/a',
      'command "go" test/a agent.folder="bbbbbbbbbbbb"',
    ]);
  });

  test("an experiment pins a CLI's version, and says when only the reference agent has a judge", () => {
    const armsOf = (...specs) =>
      specs.map((spec, at) => describeArm({ arm: `${at}`, definition: definitionOf(spec) }, spec));
    const arms = armsOf({}, { agent: 'pi' });
    expect(arms[1].spec.agent).toEqual({ name: 'pi', version: expect.any(String) });
    expect(designWarnings({ arms })).toEqual([expect.stringContaining('Arm "1" has no judge')]);
    expect(designWarnings({ arms: armsOf({ judge: false }, { agent: 'pi' }) })).toEqual([]);
  });
});
