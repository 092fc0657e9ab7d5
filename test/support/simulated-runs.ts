import type { Observation } from '../../core/analysis/observation.ts';
import type { Analysis } from '../../core/analysis/options.ts';
import type { Random } from '../../core/statistics/random.ts';

export const twoArms: Analysis = { id: null, name: 'trial', metric: 'score', arms: ['old', 'new'], range: [0, 1] };

/** A value, or the standing of a run that has none. `skipped` was cancelled before it began. */
export type Outcome = number | 'errored' | 'partial' | 'cancelled' | 'pending' | 'skipped';

/** Takes, for each task, each arm's outcomes. */
export function observed(tasks: Outcome[][][], arms = twoArms.arms): Observation[] {
  return tasks.flatMap((cells, task) =>
    cells.flatMap((outcomes, arm) =>
      outcomes.map((outcome, repeat): Observation => {
        const isScored = typeof outcome === 'number';
        return {
          task: `task-${task}`,
          arm: arms[arm],
          standing: isScored ? 'scored' : outcome === 'skipped' ? 'cancelled' : outcome,
          value: isScored ? outcome : null,
          passed: isScored ? outcome === 1 : null,
          usd: null,
          tokens: null,
          seconds: null,
          assisted: [],
          retries: 0,
          run: outcome === 'pending' || outcome === 'skipped' ? null : `run-${task}-${arm}-${repeat}`,
          reason: null,
        };
      }),
    ),
  );
}

export function times<T>(length: number, make: (index: number) => T): T[] {
  return Array.from({ length }, (_, index) => make(index));
}

/** A task's chance of success, from 0 to 1, with most tasks near one end or the other. It averages a half. */
export function mixedDifficulty(random: Random): number {
  return Math.sin((random() * Math.PI) / 2) ** 2;
}

/** Each is the share of `checks` independent checks that passed. */
export function simulatedRuns(random: Random, chance: number, repeats: number, checks = 1): number[] {
  return times(repeats, () => times(checks, () => random() < chance).filter(Boolean).length / checks);
}
