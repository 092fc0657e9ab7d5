import { InputError } from '../errors.ts';
import { quote, suggest } from '../parse.ts';
import { shellWord } from '../shell.ts';

/** The wanted fields of a file of results, before any meaning is given to them. */
export interface Sheet {
  file: string;
  rows: readonly Row[];
  /** Whether the format suggests that `1.234` has decimals. With semicolons or tabs it may be a thousand and more. */
  favoursPoint: boolean;
}

export interface Row {
  /** Such as `line 7`. */
  place: string;
  /** By the names that were asked for. Text is trimmed, and a value that is not there is empty text. */
  cells: ReadonlyMap<string, Cell>;
}

export type Cell = string | number | boolean;

export function cellOf(row: Row, field: string): Cell {
  return row.cells.get(field) ?? '';
}

/** Takes off what cannot be seen, so that names that look the same are the same. */
export function tidyText(text: string): string {
  return text
    .replaceAll(/[\u200b\ufeff]/g, '')
    .trim()
    .normalize();
}

/** The names that are `field`, or else those that are but for case, padding and the mark between words. */
export function namesFor(field: string, names: readonly string[]): string[] {
  const exact = names.filter((name) => tidyText(name) === tidyText(field));
  return exact.length > 0 ? exact : names.filter((name) => loosely(name) === loosely(field));
}

export function loosely(name: string): string {
  return tidyText(name)
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[.:]$/, '')
    .replace(/[\s_-]+/g, ' ');
}

export function unknownField(where: string, field: string, names: readonly string[]): InputError {
  const choices = names.filter(Boolean).slice(0, 100);
  const advice =
    choices.length > 0
      ? suggest(
          field,
          choices.map((name) => name.slice(0, 60)),
        )
      : 'it has no fields';
  return new InputError(`${where} has no field ${quote(field)}; ${advice}`);
}

/** Names the line and the value. `problem` goes on from there, and ends with the fix. */
export function badCell(file: string, row: Row, field: string, problem: string): InputError {
  return new InputError(`${file}, ${row.place}: ${describeCell(row, field)}, ${problem}`);
}

/** The flag that sets aside the rows that have this value, fit to be pasted into a shell. */
export function excludeFlag(row: Row, field: string): string {
  const exclusion = `${field}=${cellOf(row, field)}`;
  return `--exclude ${exclusion.length > 120 ? 'FIELD=VALUE' : shellWord(exclusion)}`;
}

export function describeCell(row: Row, field: string): string {
  const cell = cellOf(row, field);
  return `${quote(field)} is ${typeof cell === 'string' ? (cell ? quote(cell) : 'empty') : cell}`;
}
