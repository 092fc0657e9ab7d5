import fc from 'fast-check';
import { expect, test } from 'vitest';
import { intervalAfter } from '../../../core/judge/cadence.ts';
import { isCheckpointDue, questionFor } from '../../../core/judge/checkpoint.ts';
import { verdictSchema } from '../../../core/judge/verdict.ts';
import { TestRun } from '../../support/test-run.ts';

/** The turns after which the judge was asked. Its last answer repeats. */
function checkpoints(run: TestRun, id: string, turns: number, answers: string[]): number[] {
  for (let turn = 0, asked = 0; turn < turns; turn += 1) {
    if (isCheckpointDue(run.turn(id), run.session(id))) run.judge(id, answers[asked++] ?? answers.at(-1) ?? '');
  }
  return run.session(id).checkpoints.map(({ turn }) => turn);
}

test.each([
  [['OFF TRACK'], 19, [10, 15, 17, 18, 19]],
  [['ON TRACK'], 30, [10, 20, 30]],
  [['OFF TRACK', 'OFF TRACK', 'ON TRACK'], 39, [10, 15, 17, 21, 29, 39]],
  [['OFF TRACK', 'Hard to say.'], 25, [10, 15, 20, 25]],
])('the answers %j over %i turns give checkpoints after %j', (answers, turns, expected) => {
  expect(checkpoints(new TestRun().wave(), 'main', turns, answers)).toEqual(expected);
});

test('the interval stays between 1 and N, and unreadable or failed verdicts change nothing', () => {
  const verdicts = fc.array(fc.constantFrom(...verdictSchema.options));
  const property = fc.property(fc.integer({ min: 1, max: 50 }), verdicts, (every, all) => {
    const interval = intervalAfter(every, all);
    expect(Number.isInteger(interval) && interval >= 1 && interval <= every).toBe(true);
    expect(interval).toBe(
      intervalAfter(
        every,
        all.filter((verdict) => verdict.endsWith('_track')),
      ),
    );
  });
  fc.assert(property, { seed: 1 });
});

test('a rescue starts again from N, counted from its own first turn', () => {
  const run = new TestRun({ judge: { every: 4 }, rescue: true }).wave();
  expect(checkpoints(run, 'main', 5, ['OFF TRACK'])).toEqual([4]);
  expect(checkpoints(run.end('main', 'turns').rescue('main'), 'rescue-main', 4, ['ON TRACK'])).toEqual([9]);
});

test('nothing is judged with the judge off, or when no turn is left to read the guidance', () => {
  expect(checkpoints(new TestRun({ judge: false }).wave(), 'main', 10, [])).toEqual([]);
  expect(checkpoints(new TestRun({ budget: { turns: 10 } }).wave(), 'main', 10, [])).toEqual([]);
});

test('only OFF TRACK reaches the agent and the lessons, and every checkpoint is counted', () => {
  const run = new TestRun().wave().turn('main').judge('main', 'ON TRACK. Well done.').turn('main').judge('main', 'Hm.');
  expect(run.told('main')).toEqual([]);
  run.turn('main').judge('main', 'OFF TRACK: Run the tests.');
  expect(run.told('main')).toEqual([expect.stringContaining('Run the tests.')]);
  expect(run.status).toMatchObject({ lessons: [{ text: 'Run the tests.' }], checkpoints: { total: 3, offTrack: 1 } });
});

test.each([{ turns: 5 }, { tokens: 500 }, { seconds: 15 }, { usd: 0.05 }, { usd: 0.045, turns: 100 }])(
  'the triage notice comes from four fifths of %j',
  (budget) => {
    const run = new TestRun({ budget }).wave();
    const notices = [1, 2, 3, 4].map(() => questionFor(run.turn('main'), run.session('main'), '').triage);
    expect(notices).toEqual([false, false, false, true]);
  },
);
