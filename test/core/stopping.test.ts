import { expect, test } from 'vitest';
import { assignPlanner, planOf, waveCount } from '../../core/harness/waves.ts';
import { fullContext, secondsLeft, spentBudget } from '../../core/stopping.ts';
import { bash, type Call, finish, subtasks, TestRun } from '../support/test-run.ts';

const invalid: Call = { name: 'finish', input: { status: 'success' } };
const submit = (deps: string[]): Call => ({ name: 'submit_plan', input: { subtasks: subtasks({ a: deps }) } });

function stopsOver(run: TestRun, id: string, turns: Call[][]): (string | null | undefined)[] {
  return turns.map((calls) => run.turn(id, calls).status.sessions.at(-1)?.stopReason);
}

function planner(): TestRun {
  const run = new TestRun({ harness: 'orchestrated' });
  return run.start(assignPlanner(run));
}

test.each([
  ['turns', 2],
  ['tokens', 200],
  ['seconds', 6],
  ['usd', 0.02],
])('a session stops on %s when it has used all %d', (unit, limit) => {
  const run = new TestRun({ budget: { [unit]: limit } }).wave();
  expect(spentBudget(run.turn('main'), 'main')).toBeNull();
  expect(spentBudget(run.turn('main'), 'main')?.stopReason).toBe(unit);
});

test("a subtask stops at its share, and does not use up its neighbour's", () => {
  const run = TestRun.planned({ a: [], b: [] }, { budget: { turns: 3, seconds: 30 } })
    .wave()
    .turn('subtask-a');
  expect(spentBudget(run, 'subtask-a')?.stopReason).toBe('turns');
  expect(spentBudget(run, 'subtask-b')).toBeNull();
  expect([secondsLeft(run, 'subtask-a'), secondsLeft(run, 'subtask-b')]).toEqual([7, 10]);
});

test.each([
  [{ turns: 2 }, undefined, 'turns'],
  [{ turns: 9 }, 0.03, 'usd'],
])(
  "a rescue of %j outlives the run's spent budget, and with a cap of %j dollars stops on %s",
  (rescue, usd, reason) => {
    const run = new TestRun({ budget: { turns: 1, tokens: 100, seconds: 3, usd }, rescue }).wave().turn('main');
    run.end('main', 'turns').rescue('main');
    expect(spentBudget(run.turn('rescue-main'), 'rescue-main')).toBeNull();
    expect(spentBudget(run.turn('rescue-main'), 'rescue-main')?.stopReason).toBe(reason);
  },
);

test.each([
  ['a valid finish', [[invalid], [bash, finish]], 'done'],
  ['two replies in a row without a call', [[], [bash], [], []], 'unresolved'],
  ['five in a row without a valid one', [[invalid], [invalid, bash], ...Array(5).fill([invalid])], 'unresolved'],
])('a session ends at %s, and not before', (_, turns, reason) => {
  expect(stopsOver(new TestRun().wave(), 'main', turns)).toEqual([...turns.slice(1).map(() => null), reason]);
});

test('a rescue is not ended by the silence of the session that it rescues', () => {
  const run = new TestRun({ rescue: true }).wave().turn('main', []).turn('main', []).rescue('main');
  expect(stopsOver(run, 'rescue-main', [[], []])).toEqual([null, 'unresolved']);
});

test('a planner ends by a valid plan, and not by finish', () => {
  expect(stopsOver(planner(), 'plan', [[finish], [submit(['a'])], [submit([])]])).toEqual([null, null, 'done']);
});

test('a plan that stays invalid stops the run with the cause, and is no error', () => {
  const run = planner();
  expect(stopsOver(run, 'plan', Array(4).fill([submit(['a'])]))).toEqual([null, null, null, 'unresolved']);
  run.append({ type: 'planned', plan: planOf(run) });
  expect(run.status).toMatchObject({ error: null, stop: { detail: expect.stringContaining('cycle') } });
  expect(waveCount(run)).toBe(0);
});

test('a request as large as the window is not sent, and an unknown window stops nothing', () => {
  expect([fullContext(99, 100), fullContext(100, 100)?.stopReason, fullContext(1e9, null)]).toEqual([
    null,
    'context',
    null,
  ]);
});
