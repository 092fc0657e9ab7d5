import { lookPenalty } from '../statistics/multiplicity.ts';
import type { Range } from '../statistics/summaries.ts';
import type { Alternative, Analysis } from './options.ts';
import type { Comparison } from './report.ts';

export const tasksToGeneralise = 10;

type Choices = Partial<Pick<Analysis, 'level' | 'alternative' | 'decideBy' | 'looks' | 'earlyStopping' | 'range'>>;

/** An analysis's choices with their defaults filled in. */
export interface Rules {
  level: number;
  alternative: Alternative;
  looks: number;
  /** The error rate of this look, for all comparisons together. */
  alpha: number;
  /** What an error rate is divided by to give the rate on one side. */
  sides: 1 | 2;
  /** The metric's range if the sequential test decides, which it cannot without one. */
  sequential: Range | null;
  testFor(tasks: number): Comparison['decidedBy'];
}

export function rulesOf(choices: Choices): Rules {
  const { level = 0.95, alternative = 'two-sided', looks = 1, decideBy, earlyStopping, range = null } = choices;
  const sequential = earlyStopping ? range : null;
  return {
    level,
    alternative,
    looks,
    alpha: Number((1 - level).toFixed(12)) / lookPenalty(looks),
    sides: alternative === 'two-sided' ? 2 : 1,
    sequential,
    testFor: (tasks) =>
      sequential ? 'sequential' : (decideBy ?? (tasks >= tasksToGeneralise ? 'acrossTasks' : 'withinTasks')),
  };
}
