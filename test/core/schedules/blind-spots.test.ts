import { expect, test } from 'vitest';
import { blindSpotsOf } from '../../../core/schedules/blind-spots.ts';
import { scheduleRequestSchema } from '../../../core/schedules/schedule.ts';
import { trendsOf } from '../../../core/schedules/trends.ts';

const names = (length: number) => Array.from({ length }, (_, index) => `n${index}`);

function scheduleOf({ tasks, arms = 1, ...rest }, baseline = null) {
  const experiment = { name: 'e', tasks: names(tasks), arms: Object.fromEntries(names(arms).map((arm) => [arm, {}])) };
  return scheduleRequestSchema.parse({ cron: '@daily', baseline, experiment: { ...experiment, ...rest } });
}

function nightOf({ tasks, arms, repeats }, value: number) {
  const run = { value, standing: 'scored', passed: value === 1, assisted: [], retries: 0 };
  return {
    design: { tasks: tasks.map((name) => ({ name, digest: name })), arms: Object.keys(arms).map((name) => ({ name })) },
    observations: Object.keys(arms).flatMap((arm) =>
      tasks.flatMap((task) => Array(repeats).fill({ ...run, arm, task })),
    ),
  };
}

test.each([
  [{ tasks: 5 }, '6 tasks or 2 repeats'],
  [{ tasks: 6 }, null],
  [{ tasks: 6, arms: 2 }, '7 tasks or 2 repeats'],
  [{ tasks: 6, level: 0.99 }, '8 tasks or 2 repeats'],
  [{ tasks: 1, repeats: 3 }, '2 tasks or 4 repeats'],
  [{ tasks: 2, repeats: 3, arms: 2 }, null],
  [{ tasks: 2, repeats: 3, decideBy: 'acrossTasks' }, '6 tasks'],
])('%j is warned of just when a fall from all solved to none would pass', (shape, least) => {
  const schedule = scheduleOf(shape);
  const { experiment } = schedule;
  const [{ verdict }] = trendsOf(nightOf(experiment, 1), nightOf(experiment, 0), {
    ...experiment,
    metric: 'score',
    range: [0, 1],
  });

  expect(verdict).toBe(least ? 'inconclusive' : 'regressed');
  expect(blindSpotsOf(schedule, null)).toEqual(least ? [expect.stringContaining(`It takes at least ${least}.`)] : []);
});

test('an arm that shares no task with the pinned baseline is warned of, until another is pinned', () => {
  const arms = [
    { arm: 'a', tasks: 6 },
    { arm: 'b', tasks: 0 },
  ];
  const warnings = (baseline) =>
    blindSpotsOf(scheduleOf({ tasks: 6 }, baseline), { number: 3, since: { experiment: 'exp_1', arms } });

  expect(warnings('exp_1')).toEqual([expect.stringMatching(/night 3, arm "b" .* pin a newer baseline/)]);
  expect([warnings('exp_2'), warnings(null)]).toEqual([[], []]);
});
