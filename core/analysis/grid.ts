import { InputError } from '../errors.ts';
import type { Pair } from '../statistics/pairs.ts';
import type { Observation } from './observation.ts';
import type { Analysis } from './options.ts';

/** An arm's planned runs of one task. */
export interface Cell {
  planned: Observation[];
  /** Those that are scored and that the metric applies to. */
  measured: Observation[];
  /** Theirs, in ascending order, so that the order of a file's rows changes nothing. */
  values: number[];
}

/** A task, with a cell for each arm in the analysis's order. */
export interface Row {
  task: string;
  cells: Cell[];
}

export interface TaskPair extends Pair {
  task: string;
}

/** What the parts of a report share. */
export interface Findings {
  analysis: Analysis;
  rows: readonly Row[];
  /** The tasks that the verdict rests on: all, or those up to an early stop. */
  judged: readonly Row[];
  stoppedEarly: boolean;
  final: boolean;
  yesNo: boolean;
  k: number | null;
}

/** The tasks in the order in which they first appear. */
export function gridOf(observations: readonly Observation[], { arms, range, metric }: Analysis): Row[] {
  const places = new Map(arms.map((arm, index) => [arm, index]));
  const rows = new Map<string, Row>();
  for (const observation of observations) {
    const { task, arm, standing, value, run } = observation;
    const row = rows.get(task) ?? { task, cells: arms.map(emptyCell) };
    const cell = row.cells[places.get(arm) ?? -1];
    if (!cell) throw new InputError(`a run of "${task}" has the arm "${arm}"; the arms are ${arms.join(', ')}`);
    rows.set(task, row);
    cell.planned.push(observation);
    if (standing !== 'scored' || value === null) continue;
    const [least, most] = range ?? [-1e100, 1e100];
    if (!(value >= least && value <= most))
      throw new InputError(`${run ?? task}: ${metric} is ${value}; it must be from ${least} to ${most}`);
    cell.measured.push(observation);
    cell.values.push(value);
  }
  for (const { cells } of rows.values()) for (const { values } of cells) values.sort((a, b) => a - b);
  return [...rows.values()];
}

function emptyCell(): Cell {
  return { planned: [], measured: [], values: [] };
}

export function cellOf({ cells }: Row, arm: number): Cell {
  return cells[arm] ?? emptyCell();
}

/** The tasks that both this arm and the baseline have a value for, by name. */
export function pairsOf(rows: readonly Row[], arm: number): TaskPair[] {
  return rows
    .map((row) => ({ task: row.task, baseline: cellOf(row, 0).values, arm: cellOf(row, arm).values }))
    .filter((pair) => pair.baseline.length > 0 && pair.arm.length > 0)
    .sort((a, b) => (a.task < b.task ? -1 : 1));
}

export function isYesNo(rows: readonly Row[], { range }: Pick<Analysis, 'range'>): boolean {
  const isBinary = ({ values }: Cell) => values.every((value) => value === 0 || value === 1);
  return range?.[0] === 0 && range[1] === 1 && rows.every(({ cells }) => cells.every(isBinary));
}
