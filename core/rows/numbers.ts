import { badCell, type Cell, cellOf, excludeFlag, type Row, type Sheet } from './sheet.ts';

export const decimalMarks = ['point', 'comma'] as const;
export type DecimalMark = (typeof decimalMarks)[number];

/** Spreadsheets save TRUE and FALSE in their user's language. */
const yes = /^(true|t|yes|y|pass|passed|wahr|vrai|verdadero|verdadeiro|vero|waar)$/i;
const no = /^(false|f|no|n|fail|failed|falsch|faux|falso|onwaar)$/i;
const nothing = /^([-–—]*|null|none|nil|na|n\/a|<na>|\\N|nan|[-+]?inf(inity)?|#N\/A|#[A-Z/0]+[!?])$/i;

const notations: Record<DecimalMark, RegExp> = {
  point: /^([-+]?)([1-9]\d{0,2}(?:[\s',’]\d{3})+|\d+|(?=\.\d))(?:\.(\d*))?(e[-+]?\d+)?\s?(%?)$/i,
  comma: /^([-+]?)([1-9]\d{0,2}(?:[\s'.’]\d{3})+|\d+|(?=,\d))(?:,(\d*))?(e[-+]?\d+)?\s?(%?)$/i,
};

/** Null for a cell that says that there is no value. */
export type ReadNumber = (row: Row, field: string) => number | null;

/** `1,234` is read with the decimal mark that is `given`, or that the other numbers of `fields` use, or not at all. */
export function numberReader(sheet: Sheet, fields: readonly string[], given?: DecimalMark): ReadNumber {
  const used = new Set(sheet.rows.flatMap((row) => fields.flatMap((field) => provenMark(cellOf(row, field)))));
  const known = given ?? (used.size === 1 ? [...used][0] : undefined);
  return (row, field) => {
    const cell = cellOf(row, field);
    if (typeof cell !== 'string') return Number.isFinite(Number(cell)) ? Number(cell) : null;
    if (nothing.test(cell)) return null;
    const truth = truthOf(cell);
    if (truth !== null) return Number(truth);

    const readings = { point: read(cell, 'point'), comma: read(cell, 'comma') };
    const { point, comma } = readings;
    if (point === null && comma === null) {
      const fix = `correct it, or leave such rows unscored with ${excludeFlag(row, field)}`;
      throw badCell(sheet.file, row, field, `which is not a number, true or false; ${fix}`);
    }
    if (point === null || comma === null || point === comma) return point ?? comma;
    if (known) return readings[known];
    if (sheet.favoursPoint && used.size === 0 && cell.includes('.')) return point;
    const fix = `give --decimal point for ${point}, or --decimal comma for ${comma}`;
    throw badCell(sheet.file, row, field, `which can be read in two ways; ${fix}`);
  };
}

/** Whether a cell holds what the user typed, however a spreadsheet has respelt it. */
export function isSameValue(cell: Cell, typed: string): boolean {
  const text = String(cell);
  if (text === typed) return true;
  if (/^(true|false)$/i.test(typed)) return truthOf(text) === truthOf(typed);
  return typed === 'null' ? text === '' : /^-?\d+[.,]0{1,2}$/.test(text) && text.split(/[.,]/)[0] === typed;
}

function truthOf(text: string): boolean | null {
  return yes.test(text) || (no.test(text) ? false : null);
}

function provenMark(cell: Cell): DecimalMark[] {
  const possible = typeof cell === 'string' ? decimalMarks.filter((mark) => read(cell, mark) !== null) : [];
  return possible.length === 1 ? possible : [];
}

function read(text: string, mark: DecimalMark): number | null {
  const bare = text.replace('−', '-').replace(/^(-?)(?:US)?\$\s?|\s?\$$/, '$1');
  const [match, sign, whole = '', decimals = '', exponent = 'e0', percent] = notations[mark].exec(bare) ?? [];
  if (match === undefined) return null;
  // Moving the exponent is exact, where dividing by 100 is not.
  const value = Number(
    `${sign}0${whole.replace(/\D/g, '')}.${decimals}e${Number(exponent.slice(1)) - (percent ? 2 : 0)}`,
  );
  return Number.isFinite(value) ? value : null;
}
