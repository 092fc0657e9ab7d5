import { stringify } from 'csv-stringify/sync';
import { showControls } from './controls.ts';

export type Cell = string | number | null | undefined;

/** Spreadsheets pass over leading space, and some take the full-width signs for the plain ones. */
const formula = /^\s*[=+\-@＝＋－＠]/;

/** Text that a spreadsheet would run gets a leading apostrophe. Numbers stay numbers, negative ones too. */
export function toCsv<Name extends string>(
  columns: readonly Name[],
  rows: readonly Partial<Record<Name, Cell>>[],
): string {
  return stringify([...rows], {
    header: true,
    columns: [...columns],
    quoted_match: /[;\t]/,
    cast: { string: (text) => showControls(formula.test(text) ? `'${text}` : text) },
  });
}
