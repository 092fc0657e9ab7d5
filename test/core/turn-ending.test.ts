import { expect, test } from 'vitest';
import { assignPlanner } from '../../core/harness/waves.ts';
import { prompts } from '../../core/prompts.ts';
import { spentBudget } from '../../core/stopping.ts';
import { turnEnding } from '../../core/turn-ending.ts';
import { type Call, finish, TestRun } from '../support/test-run.ts';

const lesson = (text: string): Call => ({ name: 'record_lesson', input: { text } });
const result = { id: 'call', name: 'bash', text: 'ok', isError: false, seconds: 1 };

test('a reply with no call draws one reminder', () => {
  expect(new TestRun().wave().turn('main', []).turn('main', []).told('main')).toEqual([prompts.reminder]);
});

test("a turn's lessons commit with its results and its end, unless they were refused or lessons are off", () => {
  const calls = [lesson(' Use\npnpm. '), lesson(' '), finish];
  const run = new TestRun().wave().turn('main', calls);
  const commit = run.log.slice(run.log.findLastIndex(({ key }) => key !== null)).map(({ event }) => event);
  expect(commit).toMatchObject([{ type: 'results' }, { source: 'agent', text: 'Use pnpm.' }, { stopReason: 'done' }]);
  expect(new TestRun({ lessons: false }).wave().turn('main', calls).status.lessons).toEqual([]);
});

test('a message that comes while the agent finishes earns it another turn', () => {
  const run = new TestRun().wave().reply('main', [finish]).intervene('Wait.').results('main');
  expect(run.status.stop).toBeNull();
  expect(run.turn('main', [finish]).status.stop).toEqual({ reason: 'done', detail: 'It works.' });
});

test('a finish in a turn that wrecked the sandbox does not count, and the third wreck is a limit', () => {
  const run = new TestRun().wave();
  const stops = [1, 2, 3].map((generation) => {
    const loss = { sandbox: 'main', generation, session: 'main', step: 'step', byAgent: true, message: 'died' };
    const outcome = { results: [result], snapshot: 'start', lost: { type: 'sandbox_lost', ...loss } as const };
    return run.append(...turnEnding(run.reply('main', [finish]), 'main', outcome)).status.stop?.reason;
  });
  expect(stops).toEqual([undefined, undefined, 'limit']);
});

test('the agent is told once that its sandbox was replaced', () => {
  const run = new TestRun().wave().reply('main');
  run.append({ type: 'restored', sandbox: 'main', generation: 2, snapshot: 'start' }).results('main').turn('main');
  const texts = run.session('main').turns.map(({ outcome }) => outcome?.results[0]?.text);
  expect(texts).toEqual([expect.stringMatching(/sandbox was replaced.*\nok$/), 'ok']);
});

test('a planner that is still exploring is told to submit before its last turn', () => {
  const run = new TestRun({ harness: 'orchestrated', budget: { turns: 16 } });
  expect(run.start(assignPlanner(run)).turn('plan').turn('plan').told('plan')).toEqual([]);
  expect(run.turn('plan').told('plan')).toEqual([prompts.planNow]);
});

test('a planner that leaps over its share of tokens is still asked for its plan, once', () => {
  const run = new TestRun({ harness: 'orchestrated', budget: { tokens: 4000 } });
  run.start(assignPlanner(run)).turn('plan');
  expect(run.session('plan').instruction).toContain('at most 1000 tokens, 30 turns');
  run.reply('plan', undefined, { charged: { tokens: 1500, usd: 0 } }).results('plan');
  expect([spentBudget(run, 'plan'), run.told('plan')]).toEqual([null, [prompts.planNow]]);
  expect(spentBudget(run.turn('plan'), 'plan')?.stopReason).toBe('tokens');
});

test('a message that no turn is left to read does not undo a finish', () => {
  const run = new TestRun({ budget: { turns: 1 } }).wave().reply('main', [finish]).intervene('Wait.').results('main');
  expect(run.status.stop?.reason).toBe('done');
});

test('a rescue is told of a sandbox that was replaced before its first turn', () => {
  const run = new TestRun({ rescue: true }).wave().turn('main').end('main', 'turns');
  run
    .append({ type: 'restored', sandbox: 'main', generation: 2, snapshot: 'start' })
    .rescue('main')
    .turn('rescue-main');
  expect(run.session('rescue-main').turns.at(-1)?.outcome?.results[0]?.text).toContain('sandbox was replaced');
});
