import type { Interval } from '../analysis/report.ts';
import { quote } from '../parse.ts';
import { badCell, cellOf, type Row } from './sheet.ts';

export interface Measured {
  row: Row;
  value: number;
}

/**
 * Without `given`, a metric is a fraction if all of it is within 0 to 1, and an amount if it is mostly above.
 * A few values outside may be a broken grader's or real, and only the user knows which.
 */
export function settleRange(
  values: readonly Measured[],
  { file, metric, given }: { file: string; metric: string; given?: Interval | 'none' },
): { range: Interval | null; warnings: string[] } {
  if (given === 'none') return { range: null, warnings: [] };
  if (given) {
    const percent = values.find(({ row }) => String(cellOf(row, metric)).endsWith('%'));
    if (percent && given[1] === 100)
      throw badCell(file, percent.row, metric, `which is read as ${percent.value}; give --range 0..1`);
    const outside = values.filter(({ value }) => isOutside(value, given)).length;
    const warning = `Values of ${quote(metric)} outside ${given.join(' to ')} count as errored: ${outside} of ${values.length}.`;
    return { range: given, warnings: outside > 0 ? [warning] : [] };
  }

  const outside = values.filter(({ value }) => isOutside(value, [0, 1]));
  if (!outside[0]) return { range: [0, 1], warnings: [] };
  const negative = outside.find(({ value }) => value < 0);
  if (negative || outside.length * 2 <= values.filter(({ value }) => value !== 0).length) {
    const fix = 'give --range 0..1 to count such rows as errored, another range such as 0..100, or --range none';
    throw badCell(file, (negative ?? outside[0]).row, metric, `which is outside 0 to 1; ${fix}`);
  }
  const most = outside.reduce((high, { value }) => Math.max(high, value), 1);
  const warning = `${quote(metric)} goes up to ${most}, so it is taken to have no bounds; --range LOW..HIGH or --range none says what is so.`;
  return { range: null, warnings: [warning] };
}

export function isOutside(value: number, range: Interval | null): boolean {
  return range !== null && (value < range[0] || value > range[1]);
}
