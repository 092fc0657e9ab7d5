import { expect, test } from 'vitest';
import { InputError } from '../../core/errors.ts';
import { assignPlanner } from '../../core/harness/waves.ts';
import { recipientOf } from '../../core/signals.ts';
import { event } from '../support/events.ts';
import { finish, subtasks, TestRun } from '../support/test-run.ts';

const planned = (): TestRun => TestRun.planned({ parser: [], printer: ['parser'] }).wave();

function planning(): TestRun {
  const run = new TestRun({ harness: 'parallel' });
  return run.start(assignPlanner(run));
}

test.each([
  [undefined, null],
  ['parser', 'subtask-parser'],
  ['printer', 'subtask-printer'],
  ['integration', 'integration'],
])('a message for %j goes to %j', (subtask, session) => {
  expect(recipientOf(planned(), subtask)).toBe(session);
});

test('a subtask of a reference plan can be named before the run starts', () => {
  const run = new TestRun({ harness: 'parallel', plan: { source: 'reference' } }, { plan: subtasks({ a: [] }) });
  expect(recipientOf(run, 'a')).toBe('subtask-a');
});

test('a session that is owed a rescue, or is having one, can still be written to', () => {
  const run = new TestRun({ rescue: true }).wave().end('main', 'turns');
  expect(recipientOf(run, 'main')).toBe('main');
  expect(recipientOf(run.rescue('main'), 'main')).toBe('main');
  expect(() => recipientOf(run.end('rescue-main', 'turns'), undefined)).toThrow('has stopped');
});

test.each([
  ['a misspelt subtask', planned(), 'parsr', 'did you mean "parser"?'],
  ['a subtask that has ended', planned().turn('subtask-parser', [finish]), 'parser', '"parser" has ended'],
  ['a subtask while there is no plan', planning(), 'parser', 'no plan yet'],
  [
    'a run whose planner failed',
    planning().end('plan', 'turns').append({ type: 'planned', plan: null }),
    undefined,
    'has stopped',
  ],
  ['a run that has finished', new TestRun().wave().turn('main', [finish]), undefined, 'has stopped'],
  ['a run that has failed', planned().append(event('failed')), undefined, 'has stopped'],
  ['a script', new TestRun({ agent: 'solution', model: undefined }), undefined, 'has no model'],
])('a message for %s is refused', (_, run, subtask, cause) => {
  expect(() => recipientOf(run, subtask)).toThrow(InputError);
  expect(() => recipientOf(run, subtask)).toThrow(cause);
});
