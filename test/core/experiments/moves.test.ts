import fc from 'fast-check';
import { expect, test } from 'vitest';
import { forecastOf } from '../../../core/experiments/forecast.ts';
import { planGrid } from '../../../core/experiments/grid.ts';
import { isTimeToLook, lookAhead, nextMoves } from '../../../core/experiments/moves.ts';
import { initialExperimentStatus, obey, wallSecondsOf } from '../../../core/experiments/status.ts';

const at = (seconds: number) => new Date(seconds * 1000);

const designOf = ({ arms = 2, groups = 10, concurrency = 4, budget = {} }) => ({
  tasks: [{ name: 't', digest: 'd' }],
  arms: Array.from({ length: arms }, (_, index) => ({ name: `${index}`, spec: {}, priced: true })),
  repeats: groups,
  seed: 1,
  concurrency,
  budget,
});

/** Plays an experiment whose runs cost their arm's number plus one, and end in the order that `picks` gives. */
function play(design, { picks = [0], pilot = null } = {}) {
  let [status, waiting] = [initialExperimentStatus(pilot, at(0)), planGrid(design)];
  const [open, done] = [[], []];
  const cost = ({ arm }) => Number(arm) + 1;
  for (let step = 0, widest = 0; ; step += 1) {
    const usd = done.reduce((sum, cell) => sum + cost(cell), 0);
    const tallies = done.map((cell) => ({
      arm: cell.arm,
      standing: 'scored',
      usd: { count: 1, mean: cost(cell), deviation: 0 },
    }));
    const spent = { usd, tokens: 0, wallSeconds: 0 };
    const commitments = open.map(({ arm }) => ({ arm, usd: 0, tokens: 0 }));
    const moves = nextMoves(
      { design, status, tallies, spent, open: commitments, waiting: waiting.slice(0, lookAhead(design)) },
      at(0),
    );
    status = moves.status;
    if (status.endedAt || status.pause) return { status, done, usd, widest };
    open.push(...moves.start);
    waiting = waiting.filter((cell) => !moves.start.includes(cell));
    widest = Math.max(widest, open.length);
    expect(open).not.toEqual([]);
    done.push(...open.splice(picks[step % picks.length] % open.length, 1));
  }
}

const size = (max: number) => fc.integer({ min: 1, max });
const shapes = fc.record({ arms: size(4), groups: size(8), concurrency: size(9) });
const orders = fc.array(fc.nat(9), { minLength: 1 });

test('every cell is run once, in a window that is full and never wider', () => {
  const property = fc.property(shapes, orders, (shape, picks) => {
    const { status, done, widest } = play(designOf(shape), { picks });
    expect(done.map(({ position }) => position).sort((a, b) => a - b)).toEqual([
      ...Array(shape.arms * shape.groups).keys(),
    ]);
    expect([widest, status.halt]).toEqual([Math.min(shape.concurrency, done.length), null]);
  });
  fc.assert(property, { seed: 1 });
});

test('a cap buys as many whole groups as fit, and no more', () => {
  const property = fc.property(shapes, orders, fc.integer({ min: 10, max: 60 }), (shape, picks, cap) => {
    const { status, done, usd } = play(designOf({ ...shape, budget: { usd: cap } }), { picks });
    const each = (shape.arms * (shape.arms + 1)) / 2;
    const groups = Math.min(shape.groups, Math.floor(cap / each));
    expect([done.length, usd, status.halt]).toEqual([
      groups * shape.arms,
      groups * each,
      groups < shape.groups ? 'usd' : null,
    ]);
  });
  fc.assert(property, { seed: 2, numRuns: 200 });
});

test('a pilot pauses after its groups, unless they are all that there is', () => {
  expect(play(designOf({}), { pilot: 3 })).toMatchObject({
    done: { length: 6 },
    status: { pause: { by: 'pilot' }, pilot: null },
  });
  expect(play(designOf({}), { pilot: 10 })).toMatchObject({
    done: { length: 20 },
    status: { pause: null, halt: null, pilot: null },
  });
});

test('the wall clock stands while the experiment is paused, however often it is told to', () => {
  const pause = { name: 'pause', pause: { by: 'operator', reason: null } } as const;
  const commands = [
    [pause, 10],
    [pause, 20],
    [{ name: 'resume' }, 100],
    [{ name: 'resume' }, 101],
  ];
  const status = commands.reduce(
    (sum, [command, time]) => obey(sum, command, at(time)),
    initialExperimentStatus(null, at(0)),
  );
  expect(wallSecondsOf(status, at(105))).toBe(15);
});

test("a forecast reckons each arm's runs by that arm's, and needs one of each", () => {
  const sample = (mean: number) => ({ count: 4, mean, deviation: 0.5 });
  const scored = (arm: string, mean: number) => ({
    arm,
    standing: 'scored',
    usd: sample(mean),
    wallSeconds: sample(60),
  });
  const pending = ['0', '1'].map((arm) => ({ arm, standing: 'pending', count: 4, open: 0 }));
  const forecast = (...tallies) =>
    forecastOf(designOf({}), { tallies: [...pending, ...tallies], settled: { usd: 16, tokens: 0 }, places: 2 }, at(0));

  expect(forecast(scored('0', 1), scored('1', 3))).toMatchObject({
    usd: { expected: 32, range: [28, 36] },
    secondsLeft: { expected: 240 },
    finishAt: at(240).toISOString(),
  });
  expect(forecast(scored('0', 1))).toEqual({ usd: null, tokens: null, secondsLeft: null, finishAt: null });
});

test('early stopping looks at each whole task once, and checks its answer when the runs that it took up have ended', () => {
  const status = { halt: null, admitted: 4, lookedAt: 'seen' };
  const looks = (halt, task: string, group: number) => isTimeToLook({ ...status, halt }, { task, group });
  expect([looks(null, 'seen', 3), looks(null, 'next', 3)]).toEqual([false, true]);
  expect([looks('answer', 'next', 3), looks('answer', 'seen', 4), looks('usd', 'next', 4)]).toEqual([
    false,
    true,
    false,
  ]);
});
