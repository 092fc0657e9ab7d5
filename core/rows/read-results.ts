import type { Observation } from '../analysis/observation.ts';
import type { Interval } from '../analysis/report.ts';
import { InputError } from '../errors.ts';
import { quote } from '../parse.ts';
import { count } from '../render/figures.ts';
import { nameOf, nameWarnings, orderArms } from './names.ts';
import { type DecimalMark, isSameValue, numberReader } from './numbers.ts';
import { isOutside, settleRange } from './range.ts';
import { readSheet } from './read-sheet.ts';
import { badCell, cellOf, describeCell, type Row, tidyText } from './sheet.ts';

export interface Exclusion {
  field: string;
  value: string;
}

/** How to read another harness's file. */
export interface Reading {
  taskField: string;
  armField: string;
  metric: string;
  costField?: string;
  tokensField?: string;
  secondsField?: string;
  baseline?: string;
  exclude?: readonly Exclusion[];
  range?: Interval | 'none';
  decimal?: DecimalMark;
}

export interface Results {
  observations: Observation[];
  arms: string[];
  range: Interval | null;
  warnings: string[];
}

/** Makes a run of each row. Only excluding a task or an arm by name takes rows out of the ledger. */
export function readResults(text: string, file: string, reading: Reading): Results {
  const { taskField, armField, metric, costField, tokensField, secondsField, exclude = [] } = reading;
  if (new Set([taskField, armField, metric]).size < 3)
    throw new InputError('--task-field, --arm-field and --metric must name three different fields');
  const numeric = [metric, costField, tokensField, secondsField].flatMap((field) => field ?? []);
  const sheet = readSheet(text, file, [taskField, armField, ...numeric, ...exclude.map(({ field }) => field)]);

  const byName = exclude.filter(({ field }) => field === taskField || field === armField);
  const rows = sheet.rows.filter((row) => !byName.some((exclusion) => matches(row, exclusion)));
  const exclusionOf = (row: Row): Exclusion | undefined => exclude.find((exclusion) => matches(row, exclusion));
  const places = rows.map((row) => ({ row, task: nameOf(file, row, taskField), arm: nameOf(file, row, armField) }));

  const readNumber = numberReader(sheet, numeric, reading.decimal);
  const values = new Map(rows.map((row) => [row, exclusionOf(row) ? null : readNumber(row, metric)]));
  const measured = [...values].flatMap(([row, value]) => (value === null ? [] : { row, value }));
  if (measured.length === 0)
    throw new InputError(`${file}: no row that is left has a value of ${quote(metric)}; check --metric and --exclude`);
  const { range, warnings } = settleRange(measured, { file, metric, given: reading.range });

  const outcomeOf = (row: Row): Pick<Observation, 'standing' | 'value' | 'passed' | 'reason'> => {
    const [value = null, exclusion] = [values.get(row), exclusionOf(row)];
    const unscored = { standing: 'errored', value: null, passed: null } as const;
    if (exclusion)
      return { ...unscored, standing: 'cancelled', reason: `excluded: ${describeCell(row, exclusion.field)}` };
    if (value === null) return { ...unscored, reason: describeCell(row, metric) };
    if (isOutside(value, range)) return { ...unscored, reason: `${describeCell(row, metric)}, out of range` };
    return { standing: 'scored', value, passed: range && value === range[1], reason: null };
  };
  const amountOf = (row: Row, field?: string): number | null => {
    if (field === undefined || exclusionOf(row)?.field === field) return null;
    const amount = readNumber(row, field);
    if (amount !== null && amount < 0) throw badCell(file, row, field, 'which is below 0; empty it if it is unknown');
    return amount;
  };
  const observations = places.map(
    ({ row, task, arm }): Observation => ({
      task,
      arm,
      ...outcomeOf(row),
      usd: amountOf(row, costField),
      tokens: amountOf(row, tokensField),
      seconds: amountOf(row, secondsField),
      assisted: [],
      retries: 0,
      run: row.place,
    }),
  );

  const arms = orderArms(
    file,
    places.map(({ arm }) => arm),
    reading.baseline,
  );
  const excluded = exclude.map((exclusion) => {
    const matched = count(sheet.rows.filter((row) => matches(row, exclusion)).length, 'row');
    const fate = byName.includes(exclusion) ? 'left out of the report' : 'counted as cancelled';
    return `Excluded by ${exclusion.field}=${exclusion.value}, and ${fate}: ${matched}.`;
  });
  const tasks = [...new Set(places.map(({ task }) => task))];
  return { observations, arms, range, warnings: [...excluded, ...warnings, ...nameWarnings(tasks, arms)] };
}

function matches(row: Row, { field, value }: Exclusion): boolean {
  return isSameValue(cellOf(row, field), tidyText(value));
}
