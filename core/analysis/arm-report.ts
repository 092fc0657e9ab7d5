import { InputError } from '../errors.ts';
import { meanInterval } from '../statistics/mean-interval.ts';
import { type Proportion, passAtK, passHatK, wilson } from '../statistics/proportions.ts';
import { extent, mean, sum } from '../statistics/summaries.ts';
import { armCases } from './cases.ts';
import { type Cell, cellOf, type Findings, type Row } from './grid.ts';
import { ledgerOf, type Observation } from './observation.ts';
import type { Analysis } from './options.ts';
import type { ArmReport } from './report.ts';
import { rulesOf } from './rules.ts';

export function passesOf({ measured }: Cell): Proportion {
  const known = measured.filter(({ passed }) => passed !== null);
  return { count: known.filter(({ passed }) => passed).length, total: known.length };
}

export function pooledOf(rows: readonly Row[], arm: number): Proportion {
  const values = rows.flatMap((row) => cellOf(row, arm).values);
  return { count: sum(values), total: values.length };
}

/** One k for all arms, so that their figures can be compared. */
export function chooseK(rows: readonly Row[], judged: readonly Row[], { k }: Analysis): number | null {
  const [, repeats] = extent(rows.flatMap(({ cells }) => cells.map(({ planned }) => planned.length)));
  if (k !== undefined && rows.length > 0 && k > repeats)
    throw new InputError(
      `k is ${k}, but no task has more than ${repeats} runs in an arm; give a k of at most ${repeats}`,
    );
  const totals = judged.flatMap(({ cells }) => cells.map((cell) => passesOf(cell).total)).filter((total) => total > 0);
  return totals.length > 0 ? (k ?? extent(totals)[0]) : null;
}

export function armReport(name: string, arm: number, findings: Findings): ArmReport {
  const { analysis, rows, stoppedEarly, yesNo, k } = findings;
  const { range } = analysis;
  const { level } = rulesOf(analysis);
  const cells = rows.map((row) => cellOf(row, arm));
  const planned = cells.flatMap((cell) => cell.planned);
  const measured = cells.flatMap((cell) => cell.measured);
  const valuesByTask = cells.map(({ values }) => values).filter((values) => values.length > 0);
  const passes = cells.map(passesOf).filter(({ total }) => total > 0);
  const solved = passes.length > 0 ? sum(passes.map(({ count }) => count)) : null;
  const chance = (estimate: typeof passAtK) =>
    k === null ? null : meanOf(passes.filter(({ total }) => total >= k).map((task) => estimate(task, k)));
  const pooled = pooledOf(rows, arm);
  const helpedBy = (helper: Observation['assisted'][number]) =>
    planned.filter(({ standing, assisted }) => standing === 'scored' && assisted.includes(helper)).length;
  const usd = meanOf(measured.map((run) => run.usd));
  return {
    name,
    planned: planned.length,
    n: measured.length,
    tasks: valuesByTask.length,
    ledger: ledgerOf(planned),
    mean: meanOf(valuesByTask.map(mean)),
    interval: meanInterval(valuesByTask, { level, range }),
    cases: armCases(cells, range, stoppedEarly),
    pooled:
      yesNo && pooled.total > 0
        ? { count: pooled.count, rate: pooled.count / pooled.total, interval: wilson(pooled, level) }
        : null,
    solved,
    k,
    passAtK: chance(passAtK),
    passHatK: chance(passHatK),
    tokens: meanOf(measured.map((run) => run.tokens)),
    seconds: meanOf(measured.map((run) => run.seconds)),
    usd,
    usdPerSolved: usd !== null && solved ? sum(planned.map((run) => run.usd ?? 0)) / solved : null,
    assisted: { judge: helpedBy('judge'), rescue: helpedBy('rescue') },
    retries: sum(planned.map(({ retries }) => retries)),
  };
}

/** Null if any is unknown: a mean of the rest would pass for the whole. */
export function meanOf(values: readonly (number | null)[]): number | null {
  const known = values.filter((value) => value !== null);
  return known.length > 0 && known.length === values.length ? mean(known) : null;
}
