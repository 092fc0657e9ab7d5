import { expect, test } from 'vitest';
import { type StopReason, stopReasonSchema } from '../../../core/events.ts';
import { assignRescue, unassistedSnapshot } from '../../../core/harness/rescue.ts';
import { transcriptOf } from '../../../core/transcript.ts';
import { bash, finish, type Options, TestRun } from '../../support/test-run.ts';

function stopped(reason: StopReason, options: Options = { rescue: true }, output = 'ok'): TestRun {
  const run = new TestRun(options).wave();
  for (const turn of [1, 2, 3, 4, 5]) run.turn('main', [bash, bash], { output, snapshot: `after-${turn}` });
  return run.end('main', reason);
}

function callsSeen(run: TestRun): string[] {
  const messages = transcriptOf(run.session('rescue-main'), run.definition);
  return messages.flatMap((message) => (message.role === 'tool' ? message.results.map(({ id }) => id) : []));
}

test('a session is rescued from turns, tokens, seconds, context overflow and being unresolved, and nothing else', () => {
  const rescued = stopReasonSchema.options.filter((reason) => assignRescue(stopped(reason), 'main').length > 0);
  expect(rescued.sort()).toEqual(['context', 'seconds', 'tokens', 'turns', 'unresolved']);
});

test('there is no rescue unless it is asked for, none once the dollars are gone, and never a second', () => {
  expect(assignRescue(stopped('turns', {}), 'main')).toEqual([]);
  expect(assignRescue(stopped('turns', { rescue: true, budget: { usd: 0.05 } }), 'main')).toEqual([]);
  const run = stopped('turns').rescue('main').end('rescue-main', 'turns');
  expect([...assignRescue(run, 'main'), ...assignRescue(run, 'rescue-main')]).toEqual([]);
});

test('a rescue has the same workspace, its own budget and the true reason, which also becomes a lesson', () => {
  const run = stopped('tokens', { rescue: { turns: 3, seconds: 60 } }).rescue('main');
  const assignment = { from: 'after-5', sandbox: 'main', budget: { turns: 3, seconds: 60 } };
  expect(run.session('rescue-main').assignment).toMatchObject(assignment);
  expect(run.told('rescue-main')).toEqual([expect.stringContaining('out of tokens')]);
  expect(run.status.lessons).toMatchObject([{ source: 'rescue', text: expect.stringContaining('out of tokens') }]);
  expect(stopped('tokens', { rescue: true, lessons: false }).rescue('main').status.lessons).toEqual([]);
});

test.each([
  [0, []],
  [2, [4, 5]],
  [9, [1, 2, 3, 4, 5]],
])('with keepTurns %i a rescue sees the whole turns %j', (keepTurns, turns) => {
  const run = stopped('turns', { rescue: { keepTurns } }).rescue('main');
  expect(callsSeen(run)).toEqual(turns.flatMap((turn) => [`call-${turn}-0`, `call-${turn}-1`]));
  expect(run.told('rescue-main')).toHaveLength(1);
});

test('a rescue is not given the turns that would overflow the window again', () => {
  const run = stopped('context', { rescue: true }, 'x'.repeat(30_000)).rescue('main');
  expect(callsSeen(run)).toEqual(['call-5-0', 'call-5-1']);
});

test('the unassisted snapshot is the one before the rescue, and there is none without a rescue', () => {
  const run = stopped('turns');
  expect(unassistedSnapshot(run.status)).toBeNull();
  expect(unassistedSnapshot(run.rescue('main').turn('rescue-main', [finish], { snapshot: 'helped' }).status)).toBe(
    'after-5',
  );
});

test.each(['orchestrated', 'parallel'] as const)(
  'under %s there is none once a later session has started',
  (harness) => {
    const run = TestRun.planned({ a: [] }, { harness, rescue: true }).wave().end('subtask-a', 'turns');
    run.rescue('subtask-a').turn('rescue-subtask-a', [finish]).wave(2);
    expect(unassistedSnapshot(run.status)).toBeNull();
    expect(unassistedSnapshot(run.end('integration', 'turns').rescue('integration').status)).toBeNull();
  },
);
