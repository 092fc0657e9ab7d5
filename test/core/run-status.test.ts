import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assignPlanner, planOf } from '../../core/harness/waves.ts';
import { runOf } from '../../core/run.ts';
import { noUsage, type Usage } from '../../core/usage.ts';
import { bash, finish, metering, subtasks, TestRun } from '../support/test-run.ts';

const view = { trimmedThrough: 0, maskedThrough: 0, droppedThrough: 0, summary: null };
const actions = {
  turn: (run: TestRun, id: string) => run.turn(id),
  judge: (run: TestRun, id: string) => run.judge(id, 'ON TRACK'),
  summary: (run: TestRun, session: string) => {
    const pass = { strategies: [], tokensBefore: 9, tokensAfter: 4, view, seconds: 2, call: metering };
    return run.append({ type: 'compacted', session, turn: 1, ...pass });
  },
};
const work = fc.array(fc.constantFrom('turn', 'judge', 'summary'));

test("the roles add up to the total, and of the run's budget a rescue spends only dollars", () => {
  const property = fc.property(work, work, (own, rescued) => {
    const run = new TestRun({ harness: 'orchestrated', rescue: true });
    run.start(assignPlanner(run)).turn('plan', [{ name: 'submit_plan', input: { subtasks: subtasks({ a: [] }) } }]);
    run.append({ type: 'planned', plan: planOf(run) }).wave();
    for (const action of own) actions[action](run, 'subtask-a');
    const before = run.status.spent;
    run.end('subtask-a', 'turns').rescue('subtask-a');
    for (const action of rescued) actions[action](run, 'rescue-subtask-a');

    const { usage, byRole, spent, sessions } = run.status;
    for (const field of Object.keys(noUsage) as (keyof Usage)[]) {
      expect(Object.values(byRole).reduce((sum, role) => sum + Number(role[field]), 0)).toBeCloseTo(
        Number(usage[field]),
      );
    }
    const count = (list: string[], action: string): number => list.filter((each) => each === action).length;
    const all = [...own, ...rescued];
    const calls = [byRole.planner, byRole.agent, byRole.rescue, byRole.judge, byRole.summary].map(
      (role) => role?.calls ?? 0,
    );
    expect(calls).toEqual([1, count(own, 'turn'), count(rescued, 'turn'), count(all, 'judge'), count(all, 'summary')]);
    expect(before).toMatchObject({ turns: 1 + count(own, 'turn'), tokens: 100 * (1 + own.length) });
    expect(spent).toEqual({ ...before, usd: (1 + all.length) / 100 });
    expect(sessions.at(-1)?.spent.tokens).toBe(100 * rescued.length);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test('a reply without usage makes the total and its own role unknown, and still counts against the budget', () => {
  const run = new TestRun().wave().reply('main', [bash], { usage: null, usd: null }).results('main');
  expect(run.judge('main', 'ON TRACK').status).toMatchObject({
    usage: { inputTokens: null, usd: null },
    byRole: { agent: { inputTokens: null }, judge: { inputTokens: 90 } },
    spent: { tokens: 200 },
  });
});

test("a run stops as its last session or that session's rescue does, and not as a subtask does", () => {
  const run = TestRun.planned({ a: [] }, { rescue: true }).wave().turn('subtask-a', [finish]);
  expect(run.status.stop).toBeNull();
  expect(run.wave(2).end('integration', 'turns').status.stop?.reason).toBe('turns');
  expect(run.rescue('integration').status.stop).toBeNull();
  expect(run.turn('rescue-integration', [finish]).status.stop?.reason).toBe('done');
});

test('a run names the help that reached its agent, and only an operator keeps it from pooling', () => {
  const run = new TestRun({ rescue: true }).wave().turn('main').judge('main', 'ON TRACK');
  expect(runOf(run.definition, run.status)).toMatchObject({ assisted: [], poolable: true });
  run.turn('main').judge('main', 'OFF TRACK').end('main', 'turns').rescue('main');
  expect(runOf(run.definition, run.status)).toMatchObject({ assisted: ['judge', 'rescue'], poolable: true });
  run.intervene('Hint.').turn('rescue-main');
  expect(runOf(run.definition, run.status)).toMatchObject({
    assisted: ['judge', 'operator', 'rescue'],
    poolable: false,
  });
});

test('a request to pause after the task pauses nothing yet, and resuming withdraws it', () => {
  const run = new TestRun().wave().append({ type: 'pause_requested' });
  expect(run.status).toMatchObject({ pause: null, pauseAfterTask: true });
  expect(run.append({ type: 'resumed' }).status.pauseAfterTask).toBe(false);
});
