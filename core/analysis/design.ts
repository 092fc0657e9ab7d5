import { count } from '../render/figures.ts';
import { canReachSignificance, type Design, hasPower, leastEnough } from '../statistics/power.ts';
import { boundary } from '../statistics/summaries.ts';
import type { Analysis } from './options.ts';
import type { Comparison } from './report.ts';
import { rulesOf, tasksToGeneralise } from './rules.ts';
import { earlyStoppingNeedsRange, oneArmWarning, scaleWords } from './words.ts';

export interface DesignPower {
  /** The smallest difference that is detected four times in five. Null if none is, or the metric has no range. */
  detectable: number | null;
  decidedBy: Comparison['decidedBy'];
  warnings: string[];
}

/** Before any run, so it takes the noisiest runs there can be: all or nothing, with the arms either side of a half. */
export function designPower(
  { tasks, repeats, arms }: { tasks: number; repeats: number; arms: number },
  options: Partial<Analysis> = {},
): DesignPower {
  const { range = [0, 1], minEffect, earlyStopping } = options;
  const { alpha, sides, testFor } = rulesOf({ ...options, range });
  const decidedBy = testFor(tasks);
  if (arms < 2) return { detectable: null, decidedBy, warnings: [oneArmWarning] };
  const design: Design = { test: decidedBy, tasks, repeats, tail: alpha / sides / (arms - 1), width: 1 };
  const detects = (effect: number) =>
    hasPower(design, { betweenTasks: 0, betweenRuns: (1 - effect ** 2) / 2, step: 1 }, effect);
  const detectable =
    range && detects(1) ? (Math.ceil(1000 * boundary(detects, 1, 0)) * (range[1] - range[0])) / 1000 : null;
  const { size } = scaleWords(range);
  const warnings = [
    !canReachSignificance(design) &&
      `This design cannot reach significance, whatever the runs show. ${leastDesignWords(design, testFor)}`,
    detectable !== null &&
      minEffect !== undefined &&
      detectable > minEffect &&
      `This design may miss a difference of ${size(minEffect)}: it can be relied on only from ${size(detectable)}.`,
    decidedBy === 'withinTasks' &&
      `The verdict will hold for these tasks only${options.decideBy ? '' : `; one about tasks like them takes ${tasksToGeneralise} or more`}.`,
    earlyStopping && !range && earlyStoppingNeedsRange,
  ];
  return { detectable, decidedBy, warnings: warnings.filter((warning) => typeof warning === 'string') };
}

/** For a design that cannot reach significance: the smallest that can. */
export function leastDesignWords(design: Design, testFor: (tasks: number) => Design['test']): string {
  const tasks = leastEnough((tasks) => canReachSignificance({ ...design, tasks, test: testFor(tasks) }), 1000);
  const repeats = leastEnough((repeats) => canReachSignificance({ ...design, repeats }), 1000);
  const ways = [tasks && count(tasks, 'task'), repeats && count(repeats, 'repeat')].filter(Boolean);
  return `It takes at least ${ways.join(' or ')}.`;
}
