import { expect, test } from 'vitest';
import { spanOf } from '../../core/run-files.ts';
import { bash, TestRun } from '../support/test-run.ts';

const run = TestRun.planned({ a: [], b: [], c: ['a'] }, { rescue: true })
  .wave()
  .turn('subtask-a', [bash], { snapshot: 'a1' })
  .turn('subtask-b', [bash], { snapshot: 'b1' })
  .turn('subtask-a')
  .end('subtask-a', 'turns')
  .rescue('subtask-a')
  .turn('rescue-subtask-a', [bash], { snapshot: 'a2' });
const span = (part) => spanOf(run.status, run.events, part);

test("a turn is measured from its own session's last snapshot", () => {
  expect([2, 3, 4].map((turn) => span({ turn }))).toEqual([
    { first: 'start', last: 'b1' },
    { first: 'a1', last: 'a1' },
    { first: 'a1', last: 'a2' },
  ]);
});

test('a subtask includes its rescue, a session does not, and one that has not begun has nothing', () => {
  expect(span({ subtask: 'a' })).toEqual({ first: 'start', last: 'a2' });
  expect(span({ session: 'subtask-a' })).toEqual({ first: 'start', last: 'a1' });
  expect(span({ subtask: 'c' })).toBeNull();
});

test.each([
  [{ turn: 5 }, 'has not completed a turn 5'],
  [{ subtask: 'z' }, 'has no subtask "z"'],
  [{ session: 'subtask-aa' }, /has no session "subtask-aa".*subtask-a/],
  [{ turn: 1, subtask: 'a' }, 'only one of'],
])('%j is refused', (part, message) => {
  expect(() => span(part)).toThrow(message);
});
