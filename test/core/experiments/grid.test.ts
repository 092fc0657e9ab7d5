import fc from 'fast-check';
import { expect, test } from 'vitest';
import { planGrid, seedOf } from '../../../core/experiments/grid.ts';

const gridOf = ({ tasks, arms, repeats, seed = 1, earlyStopping = false }) => ({
  tasks: Array.from({ length: tasks }, (_, index) => ({ name: `t${index}`, digest: `d${index}` })),
  arms: Array.from({ length: arms }, (_, index) => ({ name: `a${index}` })),
  repeats,
  seed,
  earlyStopping,
});
const size = fc.integer({ min: 1, max: 4 });
const shapes = fc.record({ tasks: size, arms: size, repeats: size, seed: fc.nat(), earlyStopping: fc.boolean() });
const seeded = { seed: 1, numRuns: 60 };

test('a grid and its extension hold each task, arm and repeat once, in whole groups', () => {
  const property = fc.property(shapes, fc.nat(2), fc.nat(2), (shape, tasks, repeats) => {
    const whole = { ...shape, tasks: shape.tasks + tasks, repeats: shape.repeats + repeats };
    const slots = [...planGrid(gridOf(shape)), ...planGrid(gridOf(whole), gridOf(shape))];
    const planned = whole.tasks * whole.arms * whole.repeats;
    expect(slots.map(({ position }) => position)).toEqual([...Array(planned).keys()]);
    expect(new Set(slots.map(({ task, arm, repeat }) => `${task} ${arm} ${repeat}`)).size).toBe(planned);
    expect(new Set(slots.map(({ group, task, repeat }) => `${group} ${task} ${repeat}`)).size).toBe(
      planned / whole.arms,
    );
    expect(slots.every(({ group, position }) => group === Math.floor(position / whole.arms))).toBe(true);
  });
  fc.assert(property, seeded);
});

test('the order comes from the seed, and not from how the tasks are listed', () => {
  const grid = gridOf({ tasks: 8, arms: 2, repeats: 2 });
  expect(planGrid({ ...grid, tasks: grid.tasks.toReversed() })).toEqual(planGrid(grid));
  expect(planGrid({ ...grid, seed: 2 }).map(({ task }) => task)).not.toEqual(planGrid(grid).map(({ task }) => task));
});

test('each repeat of all tasks comes before the next, and the arms take turns to go first', () => {
  const slots = planGrid(gridOf({ tasks: 2, arms: 2, repeats: 2 }));
  expect(slots.map(({ repeat, arm }) => `${repeat}${arm}`).join(' ')).toBe('1a1 1a0 1a0 1a1 2a1 2a0 2a0 2a1');
});

test('early stopping takes whole tasks', () => {
  const tasks = planGrid(gridOf({ tasks: 5, arms: 2, repeats: 3, earlyStopping: true })).map(({ task }) => task);
  expect(tasks).toEqual([...new Set(tasks)].flatMap((task) => Array(6).fill(task)));
});

test('repeats that are added to an experiment that stops early make its tasks whole in their first order', () => {
  const grid = gridOf({ tasks: 8, arms: 2, repeats: 1, earlyStopping: true });
  const orderOf = (slots) => slots.map(({ task }) => task);
  expect(orderOf(planGrid({ ...grid, repeats: 2 }, grid))).toEqual(orderOf(planGrid(grid)));
});

test("no two repeats share a seed, and the experiment's seed moves them all", () => {
  const seeds = (seed: number) =>
    ['a', 'b'].flatMap((task) => [1, 2, 3].map((repeat) => seedOf(seed, { task, repeat })));
  expect(new Set([...seeds(1), ...seeds(2)]).size).toBe(12);
});
