import { Bets } from '../statistics/betting.ts';
import { pValue } from '../statistics/evidence.ts';
import { holm } from '../statistics/multiplicity.ts';
import { differenceOf } from '../statistics/pairs.ts';
import { gridOf, pairsOf, type Row } from './grid.ts';
import type { Observation } from './observation.ts';
import type { Analysis } from './options.ts';
import { rulesOf } from './rules.ts';

/** Whether an experiment that stops early may stop now. Once true, it stays true whatever later tasks show. */
export function hasAnswer(observations: readonly Observation[], analysis: Analysis): boolean {
  return tasksToAnswer(gridOf(observations, analysis), { ...analysis, earlyStopping: true }) !== null;
}

/** How many whole tasks it took, in their order, until every comparison was settled. Null if that has not happened. */
export function tasksToAnswer(rows: readonly Row[], analysis: Analysis): number | null {
  const { sequential, alpha, alternative } = rulesOf(analysis);
  const { arms, margin } = analysis;
  if (!sequential || arms.length < 2) return null;
  const width = sequential[1] - sequential[0];
  const games = arms.slice(1).map(() => ({
    onZero: new Bets(0, width),
    onMargin: margin !== undefined && margin < width ? new Bets(-margin, width) : null,
  }));
  for (const [index, row] of rows.entries()) {
    if (row.cells.some(({ planned }) => planned.some(({ standing }) => standing === 'pending'))) break;
    for (const [arm, { onZero, onMargin }] of games.entries()) {
      for (const difference of pairsOf([row], arm + 1).map(differenceOf)) {
        onZero.settle(difference);
        onMargin?.settle(difference);
      }
    }
    const corrected = holm(
      games.map(({ onZero }) => pValue(onZero.tails, alternative)),
      alpha,
    );
    const isSettled = corrected.every(({ rejected, alpha: own }, arm) => {
      const tails = games[arm]?.onMargin?.tails;
      return rejected || (tails && pValue(tails, alternative) <= own);
    });
    if (isSettled) return index + 1;
  }
  return null;
}
