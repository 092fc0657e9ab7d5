import { expect, test } from 'vitest';
import { conditionsOf } from '../../../core/comparison/differences.ts';
import { changesBetween } from '../../../core/schedules/changes.ts';
import { trendsOf } from '../../../core/schedules/trends.ts';
import { definitionOf } from '../../support/test-run.ts';

const score = { metric: 'score', range: [0, 1] } as const;

/** Each arm's values on each task. A task's digest is its name, unless it is among `edited`. */
function night(arms: Record<string, Record<string, number[]>>, edited: string[] = []) {
  const observations = Object.entries(arms).flatMap(([arm, tasks]) =>
    Object.entries(tasks).flatMap(([task, values]) =>
      values.map((value) => ({ arm, task, value, standing: 'scored', passed: value === 1, assisted: [], retries: 0 })),
    ),
  );
  const tasks = [...new Set(observations.map(({ task }) => task))];
  const design = {
    tasks: tasks.map((name) => ({ name, digest: edited.includes(name) ? `${name}'` : name })),
    arms: Object.keys(arms).map((name) => ({ name })),
    budget: {},
  };
  return { design, observations, proctorVersion: '1', conditions: new Map() };
}

const [good, bad] = [Array(5).fill(1), Array(5).fill(0)];

test('each arm is compared with its namesake, and corrected for the others', () => {
  const before = night({ a: { t: good }, b: { t: bad }, c: { t: good }, gone: { t: good } });
  const tonight = night({ added: { t: bad }, c: { t: good }, b: { t: good }, a: { t: bad } });

  // Two of the 252 ways to split ten runs are as extreme, and there are three arms.
  expect(trendsOf(before, tonight, score)).toMatchObject([
    { arm: 'c', verdict: 'inconclusive', difference: 0 },
    { arm: 'b', verdict: 'improved', difference: 1 },
    { arm: 'a', verdict: 'regressed', difference: -1, pAdjusted: expect.closeTo((3 * 2) / 252, 2) },
  ]);
});

test('three tasks of thirty that now always fail are a regression, and one unlucky run is not', () => {
  const tasks = (values) => Object.fromEntries(Array.from({ length: 30 }, (_, task) => [task, values(task)]));
  const after = (values) => trendsOf(night({ a: tasks(() => good) }), night({ a: tasks(values) }), score)[0].verdict;

  expect(after((task) => (task < 3 ? bad : good))).toBe('regressed');
  expect(after((task) => (task < 1 ? [0, 1, 1, 1, 1] : good))).toBe('inconclusive');
});

test('a higher cost is a regression', () => {
  const [before, tonight] = [night({ a: { t: [1, 2, 3, 4, 5] } }), night({ a: { t: [6, 7, 8, 9, 10] } })];
  expect(trendsOf(before, tonight, { metric: 'usd', range: null })).toMatchObject([{ verdict: 'regressed' }]);
});

test('a task that was edited is left out, and named with what else has changed', () => {
  const before = night({ a: { same: good, harder: good, dropped: good } });
  const tonight = night({ a: { same: good, harder: bad, added: bad } }, ['harder']);
  const under = (side, options, more = {}) => {
    const conditions = [conditionsOf(definitionOf(options))];
    return { ...side, conditions: new Map(Object.entries({ a: conditions, b: conditions })), ...more };
  };

  expect(trendsOf(before, tonight, score)).toMatchObject([{ tasks: 1, difference: 0, verdict: 'inconclusive' }]);
  expect(changesBetween(under(before, {}), under(before, { seed: 2 }))).toEqual([]);
  expect(changesBetween(under(before, {}), under(tonight, { rescue: true }, { proctorVersion: '2' }))).toMatchObject([
    { field: 'task', summary: expect.stringContaining('"harder"') },
    { field: 'tasks', summary: 'tasks added: "added"' },
    { field: 'tasks', summary: 'tasks gone: "dropped"' },
    { field: 'rescue', arms: ['a', 'b'] },
    { field: 'proctorVersion' },
  ]);
});
