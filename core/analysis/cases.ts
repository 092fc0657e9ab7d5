import { mean, type Range, sum } from '../statistics/summaries.ts';
import { type Cell, cellOf, type Row } from './grid.ts';
import type { Observation } from './observation.ts';
import type { ArmReport } from './report.ts';

type Cases = ArmReport['cases'];

/** A run that an early stop made needless is not missing. */
export function isMissing({ standing, run }: Observation, stoppedEarly: boolean): boolean {
  return (
    standing !== 'scored' && !(stoppedEarly && (standing === 'pending' || (standing === 'cancelled' && run === null)))
  );
}

function cellCases({ planned, values }: Cell, range: Range, stoppedEarly: boolean): Cases {
  const missing = planned.filter((observation) => isMissing(observation, stoppedEarly)).length;
  const filledWith = (value: number) => (sum(values) + missing * value) / (values.length + missing);
  return values.length + missing > 0 ? { worst: filledWith(range[0]), best: filledWith(range[1]) } : null;
}

function average(tasks: readonly Cases[]): Cases {
  const known = tasks.filter((cases) => cases !== null);
  if (known.length === 0) return null;
  return { worst: mean(known.map(({ worst }) => worst)), best: mean(known.map(({ best }) => best)) };
}

export function armCases(cells: readonly Cell[], range: Range | null, stoppedEarly: boolean): Cases {
  return range && average(cells.map((cell) => cellCases(cell, range, stoppedEarly)));
}

/** The worst case for a difference is the arm's worst against the baseline's best. */
export function differenceCases(rows: readonly Row[], arm: number, range: Range | null, stoppedEarly: boolean): Cases {
  if (!range) return null;
  return average(
    rows.map((row) => {
      const [own, baseline] = [arm, 0].map((index) => cellCases(cellOf(row, index), range, stoppedEarly));
      return own && baseline ? { worst: own.worst - baseline.best, best: own.best - baseline.worst } : null;
    }),
  );
}
