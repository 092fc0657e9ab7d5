import normalQuantile from '@stdlib/stats-base-dists-normal-quantile';
import tQuantile from '@stdlib/stats-base-dists-t-quantile';
import { Bets, stakes } from './betting.ts';
import { logChoose } from './proportions.ts';

const power = 0.8;

export interface Design {
  test: 'acrossTasks' | 'withinTasks' | 'sequential';
  tasks: number;
  repeats: number;
  /** The error rate on the side of the effect. */
  tail: number;
  /** Of the metric's range. Only the sequential test uses it. */
  width: number;
}

export interface Noise {
  /** The variance of the true effect from task to task. */
  betweenTasks: number;
  /** The variance of the difference between one run of each arm on the same task. */
  betweenRuns: number;
  /** The least that two unequal runs differ by: 1 for a yes/no metric, 0 for a continuous one. */
  step: number;
}

/** Whether the most one-sided results there can be would be significant. */
export function canReachSignificance({ test, tasks, repeats, tail }: Design): boolean {
  if (test !== 'sequential')
    return (
      -tasks * (test === 'acrossTasks' ? Math.LN2 : logChoose(2 * repeats, Math.round(repeats))) <=
      Math.log(tail) + 1e-9
    );
  const bets = new Bets(0, 1);
  bets.settle(1, tasks);
  return bets.tails.higher <= tail;
}

/** Whether `effect` would be detected four times in five, by the normal approximation. */
export function hasPower(design: Design, { betweenTasks, betweenRuns, step }: Noise, effect: number): boolean {
  const { test, tasks, repeats, tail, width } = design;
  if (!canReachSignificance(design)) return false;
  const variance = (test === 'withinTasks' ? 0 : betweenTasks) + betweenRuns / repeats;
  if (test === 'sequential') return betsHavePower(design, effect / width, variance / width ** 2);
  const freedom = Math.max(1, test === 'acrossTasks' ? tasks - 1 : tasks * Math.max(1, 2 * repeats - 2));
  const reach = (tQuantile(1 - tail, freedom) + tQuantile(power, freedom)) * Math.sqrt(variance / tasks);
  return effect - step / (tasks * repeats) >= reach;
}

/** Takes a task's difference to be one standard deviation above or below the effect, and asks what the bets then win. */
function betsHavePower({ tasks, tail }: Design, effect: number, variance: number): boolean {
  const deviation = Math.sqrt(variance);
  const unlucky = Math.max(0, effect - (normalQuantile(power, 0, 1) * deviation) / Math.sqrt(tasks));
  const money = stakes.map((stake) => {
    const [won, lost] = [1 + stake * (unlucky + deviation), Math.max(0, 1 + stake * (unlucky - deviation))];
    return (won * lost) ** (tasks / 2);
  });
  return money.reduce((total, each) => total + each, 0) / stakes.length >= 1 / tail;
}

/** The least whole number up to `most` that is enough, if more is never worse. */
export function leastEnough(isEnough: (count: number) => boolean, most: number): number | null {
  if (!isEnough(most)) return null;
  let [few, enough] = [0, most];
  while (enough - few > 1) {
    const middle = Math.floor((few + enough) / 2);
    if (isEnough(middle)) enough = middle;
    else few = middle;
  }
  return enough;
}
