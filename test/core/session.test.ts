import { expect, test } from 'vitest';
import { bash, finish, TestRun } from '../support/test-run.ts';

const inSequence = (): TestRun => TestRun.planned({ a: [], b: [] }, { harness: 'orchestrated', rescue: true }).wave();
const inAWave = (): TestRun => TestRun.planned({ a: [], b: [] }, { judge: false }).wave();

test('messages are read once, in order, by the next turn', () => {
  const run = new TestRun().wave().turn('main').intervene('One.').intervene('Two.');
  expect(run.status.steered).toBe(false);
  run.turn('main').turn('main');
  expect(run.told('main')).toEqual(['One.', 'Two.']);
  expect(run.session('main').turns.map(({ reply }) => reply.interventions.length)).toEqual([0, 2, 0]);
  expect(run.status.steered).toBe(true);
});

test('in sequence, a message that one subtask has read does not go to the next', () => {
  const run = inSequence().intervene('Hint.').turn('subtask-a', [finish]).wave(2);
  expect([run.told('subtask-a'), run.told('subtask-b')]).toEqual([['Hint.'], []]);
});

test('a message between two subtasks goes to the second', () => {
  expect(inSequence().turn('subtask-a', [finish]).intervene('Hint.').wave(2).told('subtask-b')).toEqual(['Hint.']);
});

test('a message for a later subtask waits for it, and no other reads it', () => {
  const run = inSequence().intervene('Hint.', 'subtask-b').turn('subtask-a', [finish]);
  run.wave(2).turn('subtask-b', [finish]).wave(3);
  expect(['subtask-a', 'subtask-b', 'integration'].map((id) => run.told(id))).toEqual([[], ['Hint.'], []]);
});

test('in a wave, every session reads a message for no subtask, and later sessions do not', () => {
  const run = inAWave().intervene('All.').intervene('Only b.', 'subtask-b');
  run.turn('subtask-a', [finish]).turn('subtask-b').turn('subtask-b', [finish]).wave(2);
  const told = ['subtask-a', 'subtask-b', 'integration'].map((id) => run.told(id));
  expect(told).toEqual([['All.'], ['All.', 'Only b.'], []]);
});

test('a rescue reads what its session had no turn left for, and nothing twice', () => {
  const run = inSequence().intervene('Early.').turn('subtask-a').intervene('Late.', 'subtask-a');
  run.end('subtask-a', 'turns').rescue('subtask-a').turn('rescue-subtask-a');
  expect(run.told('rescue-subtask-a')).toEqual(['Early.', expect.stringContaining('rescue'), 'Late.']);
});

test("a rescue counts its turns on, and leaves the rescued session's record as it was", () => {
  const run = new TestRun({ rescue: true }).wave().turn('main', [bash], { snapshot: 'one' }).end('main', 'turns');
  const before = run.session('main');
  run.rescue('main').turn('rescue-main', [bash], { snapshot: 'two' });
  const turns = [{ reply: { turn: 1 } }, { reply: { turn: 2 } }];
  expect(run.session('rescue-main')).toMatchObject({ inheritedTurns: 1, turns, snapshot: 'two', ended: false });
  expect(run.session('main')).toEqual(before);
});
