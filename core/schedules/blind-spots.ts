import { leastDesignWords } from '../analysis/design.ts';
import { rulesOf } from '../analysis/rules.ts';
import { armsOf } from '../experiments/arms.ts';
import type { ExperimentSpec } from '../experiments/spec.ts';
import { quote } from '../parse.ts';
import { canReachSignificance } from '../statistics/power.ts';
import type { Night } from './night.ts';
import type { ScheduleDefinition } from './schedule.ts';
import { nightlyTest } from './trends.ts';

/** The ways in which a schedule would pass night after night, however bad its runs became. */
export function blindSpotsOf(definition: ScheduleDefinition, lastNight: Night | null): string[] {
  return [...tooSmall(definition.experiment), ...outgrownBaseline(definition.baseline, lastNight)];
}

function tooSmall(spec: ExperimentSpec): string[] {
  const { repeats, level, decideBy: test = nightlyTest } = spec;
  const { alpha, sides } = rulesOf({ level });
  const tail = alpha / sides / armsOf(spec).length;
  const design = { test, tasks: new Set(spec.tasks).size, repeats, tail, width: 1 };
  if (canReachSignificance(design)) return [];
  return [`A night has too few runs to show a regression, however large. ${leastDesignWords(design, () => test)}`];
}

function outgrownBaseline(baseline: string | null, lastNight: Night | null): string[] {
  if (lastNight?.since?.experiment !== baseline) return [];
  return lastNight.since.arms
    .filter(({ tasks }) => tasks === 0)
    .map(
      ({ arm }) =>
        `In night ${lastNight.number}, arm ${quote(arm)} shared no scored, unchanged task with the baseline, so it could not regress. If the tasks have changed, pin a newer baseline.`,
    );
}
