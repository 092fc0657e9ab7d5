import { expect, test } from 'vitest';
import { assignFix, assignPlanner, assignWave, planOf, smokeSeconds, waveCount } from '../../../core/harness/waves.ts';
import { bash, type Call, finish, subtasks, TestRun } from '../../support/test-run.ts';

const deps = { c: ['a'], a: [], b: [] };
const handOver = (summary: string): Call => ({ name: 'finish', input: { status: 'done', summary } });

test.each([
  ['orchestrated', [['a'], ['c'], ['b']]],
  ['parallel', [['a', 'b'], ['c']]],
] as const)('%s runs the waves %j, and then the integration session', (harness, waves) => {
  const run = TestRun.planned(deps, { harness });
  expect(run.status.plan?.waves).toEqual(waves);
  expect(waveCount(run)).toBe(waves.length + 1);
  expect(assignWave(run, waves.length + 1)).toMatchObject([{ kind: 'integration', branch: false }]);
});

test('a monolithic run is one session with the task as it is, the whole budget, and 400 turns if none are set', () => {
  const run = new TestRun({ budget: { tokens: 900 } });
  expect(waveCount(run)).toBe(1);
  expect(assignWave(run, 1)).toMatchObject([{ instruction: 'Do it.', budget: { tokens: 900, turns: 400 } }]);
});

test('what a wave leaves unspent goes to the sessions still to run', () => {
  const run = TestRun.planned(deps, { budget: { turns: 40 } });
  expect(assignWave(run, 1).map(({ budget }) => budget.turns)).toEqual([10, 10]);
  run.wave().turn('subtask-a', [finish]).turn('subtask-b', [finish]);
  expect(assignWave(run, 2).map(({ budget }) => budget.turns)).toEqual([19]);
});

test("a wave's sessions have sandboxes of their own, and the next wave starts from the merge", () => {
  const run = TestRun.planned(deps).wave().turn('subtask-a', [finish], { snapshot: 'of-a' });
  expect(new Set(run.status.sessions.map(({ sandbox }) => sandbox)).size).toBe(2);
  expect(run.status.snapshots?.last).toBe('start');
  run.append({ type: 'merged', wave: 1, snapshot: 'merge', conflicts: [] });
  expect(assignFix(run, 1)).toBeNull();
  expect(assignWave(run, 2)).toMatchObject([{ from: 'merge' }]);
});

test("a subtask gets the shared prefix, its own entry, its needs' hand-overs and every lesson", () => {
  const run = TestRun.planned(deps)
    .wave()
    .turn('subtask-a', [handOver('Made the parser.')]);
  run.turn('subtask-b', [{ name: 'record_lesson', input: { text: 'Use pnpm.' } }, handOver('Made the docs.')]).wave(2);
  const [first = '', last = ''] = ['a', 'c'].map((id) => run.session(`subtask-${id}`).instruction);

  expect(last.split('## Your subtask')[0]).toBe(first.split('## Your subtask')[0]);
  for (const part of ['Do it.', 'Build c.', 'c works.', 'Made the parser.', 'Use pnpm.']) expect(last).toContain(part);
  expect(last).not.toMatch(/Made the docs|Build b/);
});

test('a need that ran out of budget is not handed over as done, unless its rescue finished it', () => {
  const run = TestRun.planned(deps, { rescue: true }).wave().turn('subtask-a', [bash]).end('subtask-a', 'turns');
  expect(assignWave(run, 2)[0]?.instruction).toContain('may be incomplete');
  run.rescue('subtask-a').turn('rescue-subtask-a', [handOver('Made it after all.')]);
  expect(assignWave(run, 2)[0]?.instruction).toContain('Made it after all.');
});

test.each([
  ['a conflict', [{ path: 'x.js', subtasks: ['a', 'b'], detail: 'markers' }], true, '"x.js", changed by a and b'],
  ['a failed smoke command', [], false, '$ make\nthe output'],
])('%s goes to a fix session that is told of it, and shares the budget', (_, conflicts, passed, told) => {
  const run = TestRun.planned(deps, { budget: { turns: 30 } }).wave();
  run.append({ type: 'merged', wave: 1, snapshot: 'merge', conflicts });
  run.append({ type: 'smoke', wave: 1, command: 'make', passed, output: 'the output', seconds: 1 });
  const instruction = expect.stringContaining(told);
  expect(assignFix(run, 1)).toMatchObject({ from: 'merge', budget: { turns: 10 }, instruction });
});

test("the planner is told its options, and its corrected plan becomes the run's", () => {
  const run = new TestRun({ harness: 'parallel', plan: { granularity: 'coarse', parallelism: 1 } });
  const submit = (plan: Record<string, string[]>): Call[] => [
    { name: 'submit_plan', input: { subtasks: subtasks(plan) } },
  ];
  run.start(assignPlanner(run)).turn('plan', submit({ a: ['a'] }));
  expect(run.session('plan').instruction).toMatch(/Granularity: coarse.*Parallelism: 1,/s);
  expect(planOf(run)).toBeNull();
  expect(planOf(run.turn('plan', submit(deps)))).toMatchObject({ source: 'agent', waves: [['a', 'b'], ['c']] });
});

test('a reference plan needs no planner', () => {
  expect(assignPlanner(TestRun.planned(deps))).toBeNull();
});

test('a smoke command that hangs leaves time for the fix and every later session', () => {
  const run = TestRun.planned(deps, { budget: { seconds: 40 } });
  expect([smokeSeconds(run, 1), smokeSeconds(TestRun.planned(deps), 1)]).toEqual([10, 600]);
});

test.each([
  ['blocked', true],
  ['done', false],
])('later sessions hear of a fix that ended %s', (status, isLeft) => {
  const run = TestRun.planned(deps).wave().turn('subtask-a', [finish]).turn('subtask-b', [finish]);
  const conflicts = [{ path: 'clash.txt', subtasks: ['a', 'b'], detail: 'markers' }];
  run.append({ type: 'merged', wave: 1, snapshot: 'merge', conflicts });
  run.start(assignFix(run, 1)).turn('fix-1', [{ name: 'finish', input: { status, summary: 'I tried.' } }]);
  const [next, integration] = [2, 3].map((wave) => assignWave(run, wave)[0]?.instruction);
  expect(integration).toContain(`Hand-over (${status}): I tried.`);
  expect([next, integration].map((brief) => brief.includes('clash.txt'))).toEqual([isLeft, isLeft]);
});
