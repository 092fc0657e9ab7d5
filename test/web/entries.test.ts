import { expect, test } from 'vitest';
import { entriesOf, matching } from '../../web/runs/transcript/entries.ts';
import { TestRun } from '../support/test-run.ts';

const turnsIn = (entries) =>
  entries
    .filter(({ event }) => event.type === 'reply')
    .map(({ event, outcome, changedFiles, isVoid }) => ({
      session: event.session,
      output: outcome?.results[0].text,
      changedFiles,
      isVoid,
    }));

test('each turn of a parallel wave gets its own results, however they are interleaved', () => {
  const run = TestRun.planned({ a: [], b: [] }).wave().reply('subtask-a').reply('subtask-b');
  run
    .results('subtask-b', { output: 'of b', snapshot: 'changed' })
    .results('subtask-a', { output: 'of a' })
    .reply('subtask-a');
  const entries = entriesOf(run.events);

  expect(turnsIn(entries)).toEqual([
    { session: 'subtask-a', output: 'of a', changedFiles: false },
    { session: 'subtask-b', output: 'of b', changedFiles: true },
    { session: 'subtask-a' },
  ]);
  expect(turnsIn(matching(entries, { search: 'OF B', withHousekeeping: false }))).toMatchObject([
    { session: 'subtask-b' },
  ]);
  expect(turnsIn(matching(entries, { session: 'subtask-a', withHousekeeping: false }))).toHaveLength(2);
});

test('turns from before a restart keep their results, and are told from those that have their numbers now', () => {
  const attempt = (output: string) => new TestRun().wave().turn('main', undefined, { output }).events;
  const events = [...attempt('first'), { type: 'restarted' }, ...attempt('second')];
  expect(turnsIn(entriesOf(events))).toMatchObject([
    { output: 'first', isVoid: true },
    { output: 'second', isVoid: undefined },
  ]);
});

test('a move, a restore and a wait that has a reason show without asking for every event', () => {
  const shown = [
    { type: 'moved', from: 'a' },
    { type: 'queued', reason: 'no worker has Docker' },
    { type: 'restored' },
  ];
  const entries = entriesOf([{ type: 'queued' }, ...shown, { type: 'admitted', worker: 'b' }]);
  expect(matching(entries, { withHousekeeping: false }).map(({ event }) => event)).toEqual(shown);
});
