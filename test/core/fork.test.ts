import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputError } from '../../core/errors.ts';
import { eventsOfType } from '../../core/events.ts';
import { type Fork, forkLog } from '../../core/fork.ts';
import { assignRescue } from '../../core/harness/rescue.ts';
import { transcriptOf } from '../../core/transcript.ts';
import { noUsage } from '../../core/usage.ts';
import { event } from '../support/events.ts';
import { bash, finish, TestRun } from '../support/test-run.ts';

function fork(parent: TestRun, turn: number, options: Partial<Fork> = {}): TestRun {
  const log = forkLog(parent.log, { parent: 'parent', turn, changesModel: false, now: new Date(0), ...options });
  return new TestRun(parent.definition.spec, parent.task).load(log);
}

function threeTurns(): TestRun {
  const run = new TestRun({ rescue: true }).append(event('queued'), event('admitted'), event('sandbox_started')).wave();
  run.turn('main', [bash], { snapshot: 'one' }).intervene('Read.').turn('main', [bash], { snapshot: 'two' });
  return run.judge('main', 'OFF TRACK: Later.').intervene('Unread.').turn('main', [finish], { snapshot: 'three' });
}

test('a fork has the conversation and the files of its turn, and has spent but not paid for them', () => {
  const run = fork(threeTurns().append(event('check'), event('ended')), 2);
  expect(run.told('main')).toEqual(['Read.']);
  expect(run.session('main')).toMatchObject({ snapshot: 'two', ended: false, unread: [] });
  expect(run.status).toMatchObject({ turn: 2, usage: noUsage, spent: { turns: 2, tokens: 200 }, lessons: [] });
  expect(run.status).toMatchObject({ outcome: null, worker: null, checks: [] });
  expect(run.turn('main').status.usage.turns).toBe(1);
});

test('turn 0 is the starting state', () => {
  const run = fork(threeTurns(), 0, { message: 'Hint.' });
  expect(run.session('main')).toMatchObject({ turns: [], snapshot: 'start' });
  expect(run.told('main')).toEqual(['Hint.']);
});

test('an agent that had finished goes on only if there is a message to read', () => {
  expect(fork(threeTurns(), 3).session('main').ended).toBe(true);
  const run = fork(threeTurns(), 3, { message: 'Hint.' });
  expect([run.session('main').ended, run.status.stop, run.told('main').at(-1)]).toEqual([false, null, 'Hint.']);
});

test('a turn that has not ended is refused', () => {
  expect(() => fork(new TestRun().wave().turn('main').reply('main'), 2)).toThrow('has 1 complete turn,');
  expect(() => fork(threeTurns(), 4)).toThrow('has 3 complete turns,');
  expect(() => fork(new TestRun(), 0)).toThrow(InputError);
});

test("another model is not sent the first one's reasoning or signatures", () => {
  const opaque = { provider: { signature: 'signed' } };
  const call = { type: 'tool-call', id: 'call', ...bash } as const;
  const parts = [{ type: 'reasoning', text: 'Hm.', opaque } as const, { ...call, opaque }];
  const parent = new TestRun().wave().reply('main', [], { parts }).results('main');
  const partsOf = (run: TestRun): unknown => run.session('main').turns[0]?.reply.parts;
  expect(partsOf(fork(parent, 1, { changesModel: true }))).toEqual([call]);
  expect(partsOf(fork(parent, 1))).toEqual(parts);
});

test("a fork of a fork has the first one's message only from the turn that read it", () => {
  const first = fork(threeTurns(), 1, { message: 'First.' }).turn('main');
  expect(fork(first, 1, { message: 'Second.' }).told('main')).toEqual(['Second.']);
  const second = fork(first, 2, { message: 'Second.' });
  expect(second.told('main')).toEqual(['First.', 'Second.']);
  expect(second.status).toMatchObject({ usage: noUsage, spent: { turns: 2 } });
});

test('a fork from before a rescue has none, and one from within it gives its message to the rescue', () => {
  const parent = new TestRun({ rescue: true }).wave().turn('main').end('main', 'turns').rescue('main');
  parent.turn('rescue-main', [finish]);
  expect(fork(parent, 1).status).toMatchObject({ sessions: [{ stopReason: null }], lessons: [] });
  const within = fork(parent, 2, { message: 'Hint.' });
  expect(within.status.sessions.map(({ stopReason }) => stopReason)).toEqual(['turns', null]);
  expect(within.told('rescue-main').at(-1)).toBe('Hint.');
});

test('a rescue that began while a neighbour was still on an earlier turn leaves no trace', () => {
  const parent = TestRun.planned({ a: [], b: [] }, { rescue: true })
    .append({ type: 'phase', phase: 'dispatch' })
    .wave();
  parent.reply('subtask-a').turn('subtask-b').end('subtask-b', 'turns').rescue('subtask-b').results('subtask-a');
  expect(fork(parent, 2).status).toMatchObject({ phase: 'dispatch', lessons: [], sessions: [{}, {}] });
});

/** Each move is the next step of one session of a wave. Gives what each conversation was after each turn. */
function interleave(moves: [string, string][]): { parent: TestRun; after: Map<number, [string, string]> } {
  const parent = TestRun.planned({ a: [], b: [], c: [] }, { rescue: true }).wave();
  const after = new Map<number, [string, string]>();
  for (const [name, move] of [...moves, ...['a', 'b', 'c'].map((name) => [name, 'drain'])]) {
    const id = parent.status.sessions.findLast(({ subtask }) => subtask === name)?.id ?? '';
    const { reply, outcome } = parent.session(id).turns.at(-1) ?? {};
    if (reply && !outcome) {
      parent.results(id, { snapshot: `after-${reply.runTurn}` });
      after.set(reply.runTurn, [
        id,
        JSON.stringify(transcriptOf({ ...parent.session(id), unread: [] }, parent.definition)),
      ]);
    } else if (move === 'turn') parent.reply(id);
    else if (move === 'intervene') parent.intervene(`Message ${parent.events.length}.`);
    else if (move === 'judge') parent.judge(id, 'OFF TRACK: Think.');
    else if (move === 'rescue' && id.startsWith('subtask')) parent.start(...assignRescue(parent.end(id, 'turns'), id));
  }
  return { parent, after };
}

test('however a wave is interleaved, a fork has each turn up to its own, whole, and nothing of a later one', () => {
  const move = fc.tuple(
    fc.constantFrom('a', 'b', 'c'),
    fc.constantFrom('turn', 'turn', 'turn', 'intervene', 'judge', 'rescue'),
  );
  const property = fc.property(fc.array(move, { minLength: 15, maxLength: 40 }), (moves) => {
    const { parent, after } = interleave(moves);
    for (const [turn, [id, conversation]] of after) {
      const run = fork(parent, turn);
      const turns = Array.from({ length: turn }, (_, index) => index + 1);
      expect(run.events.every(({ seq }, index) => seq === index + 1)).toBe(true);
      expect(eventsOfType(run.events, 'reply').map(({ runTurn }) => runTurn)).toEqual(turns);
      expect(new Set(eventsOfType(run.events, 'results').map(({ runTurn }) => runTurn))).toEqual(new Set(turns));
      expect(run.session(id).snapshot).toBe(`after-${turn}`);
      expect(JSON.stringify(transcriptOf({ ...run.session(id), unread: [] }, run.definition))).toBe(conversation);
      expect(run.status.phase !== 'rescue' || run.status.sessions.some(({ rescues }) => rescues)).toBe(true);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});
