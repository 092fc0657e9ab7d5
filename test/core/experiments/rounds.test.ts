import fc from 'fast-check';
import { expect, test } from 'vitest';
import { planGrid, seedOf } from '../../../core/experiments/grid.ts';
import { lookAhead, nextMoves } from '../../../core/experiments/moves.ts';
import {
  armNamed,
  armsToTrain,
  readyRound,
  runsPerTask,
  waitsForCheckpoint,
} from '../../../core/experiments/rounds.ts';
import { initialExperimentStatus, obey } from '../../../core/experiments/status.ts';
import { afterSetback, readTrainerAnswer, secondsUntilAsk } from '../../../core/experiments/training.ts';

const now = new Date(0);
const designOf = ({ rounds, tasks, repeats = 1, concurrency = 4 }) => ({
  tasks: Array.from({ length: tasks }, (_, index) => ({ name: `t${index}`, digest: `d${index}` })),
  arms: rounds.map((own: number, index: number) => ({ name: `a${index}`, rounds: own, spec: { checkpoints: [] } })),
  ...{ repeats, concurrency, seed: 1, budget: {} },
});

/** Plays an experiment in which `picks` decide whether a run or a training ends next. */
function play(design, slots, { picks = [0], pilot = null } = {}) {
  let [status, waiting] = [initialExperimentStatus(pilot, now), slots];
  const [open, done, trained] = [[], [], []];
  for (let step = 0; ; step += 1) {
    const seen = waiting.slice(0, lookAhead(design));
    const blocked = seen.filter((cell) => waitsForCheckpoint(design, cell));
    const spent = { usd: 0, tokens: 0, wallSeconds: 0 };
    const moves = nextMoves({ design, status, tallies: [], spent, open, waiting: seen, blocked }, now);
    status = moves.status;
    const owed = armsToTrain(design, status, [...open, ...seen]);
    if (status.endedAt || status.pause) return { status, done, trained, owed };
    expect(moves.start.filter(({ arm, round }) => round > readyRound(design, arm))).toEqual([]);
    open.push(...moves.start);
    waiting = waiting.filter((cell) => !moves.start.includes(cell));

    expect(open.length + owed.length, 'nothing could happen next').toBeGreaterThan(0);
    const pick = picks[step % picks.length] % (open.length + owed.length);
    const arm = owed[pick - open.length];
    if (arm === undefined) done.push(...open.splice(pick, 1));
    else {
      trained.push(done.filter((cell) => cell.arm === arm && cell.round === readyRound(design, arm)));
      armNamed(design, arm).spec.checkpoints.push('next');
    }
  }
}

const size = (max: number) => fc.integer({ min: 1, max });
const shapes = fc.record({
  rounds: fc.array(fc.nat(3), { minLength: 1, maxLength: 3 }),
  tasks: size(4),
  repeats: size(2),
  concurrency: size(6),
});

test('in any order, and with repeats added, each cell runs once and each round is trained once, when it is whole', () => {
  const property = fc.property(shapes, fc.nat(1), fc.array(fc.nat(9), { minLength: 1 }), (shape, added, picks) => {
    const design = designOf({ ...shape, repeats: shape.repeats + added });
    const first = planGrid(designOf(shape));
    const slots = [...first, ...planGrid(design, designOf(shape))];
    const { status, done, trained } = play(design, slots, { picks });

    const planned = shape.tasks * design.repeats * runsPerTask(design.arms);
    const places = new Set(done.map(({ task, arm, repeat, round }) => [task, arm, repeat, round].join()));
    expect([status.halt, done.length, places.size]).toEqual([null, planned, planned]);
    expect(slots.every(({ position }, at) => position > (slots[at - 1]?.position ?? -1))).toBe(true);
    expect(trained.map((cells) => cells.filter((cell) => first.includes(cell)).length)).toEqual(
      Array(runsPerTask(design.arms) - design.arms.length).fill(shape.tasks * shape.repeats),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test('a pilot that ends with a round starts no training', () => {
  const design = designOf({ rounds: [1], tasks: 2 });
  expect(play(design, planGrid(design), { pilot: 2 })).toMatchObject({
    status: { pause: { by: 'pilot' } },
    trained: [],
    owed: [],
  });
});

test('each round has seeds of its own', () => {
  expect(new Set([0, 1, 2].map((round) => seedOf(1, { task: 'd', repeat: 1, round }))).size).toBe(3);
});

const begun = { arm: 'a', round: 0, asks: 0, faults: 0 };
function after(...answers) {
  let status = initialExperimentStatus(null, now);
  const waits = answers.map((answer) => {
    status = afterSetback(status, status.trainings?.[0] ?? begun, readTrainerAnswer({ text: '', ...answer }), now);
    return secondsUntilAsk(status, 'a', now);
  });
  return { status, waits };
}

test('a trainer at work is asked again for ever, ever less often, or when it says', () => {
  const { status, waits } = after(
    ...Array(12).fill({ status: 202 }),
    ...['0', '90', '999999'].map((retryAfter) => ({ status: 202, retryAfter })),
  );
  expect([status.pause, waits]).toEqual([null, [1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300, 300, 1, 90, 3600]]);
});

test('ten faults in a row pause the experiment, as one refusal does, and it has all its attempts again on resuming', () => {
  const faults = Array(9).fill({ status: 503 });
  expect(after(...faults, { status: 202 }, ...faults).status.pause).toBeNull();
  const { status } = after(...faults, { status: 429 });
  expect(status.pause).toEqual({ by: 'trainer', reason: expect.stringContaining('answered 429') });
  expect(obey(status, { name: 'resume' }, now)).toMatchObject({ pause: null, trainings: [{ faults: 0 }] });
  for (const answer of [
    { status: 404 },
    { status: 302 },
    { status: 200, text: '{"model": 1}' },
    { status: 201, text: '{"model": "m"}' },
  ])
    expect(after(answer).status.pause.by).toBe('trainer');
});
