import { CsvError, parse } from 'csv-parse/sync';
import { InputError } from '../errors.ts';
import { quote } from '../parse.ts';
import { namesFor, type Row, type Sheet, tidyText, unknownField } from './sheet.ts';

const delimiters = [',', ';', '\t', '|'];
const headerWithinLines = 50;
const longestHeader = 100_000;

interface CsvRecord {
  line: number;
  cells: string[];
}

export function csvSheet(lines: readonly string[], file: string, fields: readonly string[]): Sheet {
  const { line, delimiter } = findHeader(lines, fields);
  const [header = { line, cells: [] }, ...rest] = split(lines.slice(line - 1).join('\n'), delimiter, file, line);
  const columns = fields.map((field) => [field, columnOf(field, header, file)] as const);
  // Files that were joined end to end repeat their header.
  const records = rest.filter(({ cells }) => !header.cells.every((name, at) => name === (cells[at] ?? '')));
  refuseShifted(records, header.cells.length, delimiter, file);
  const rows = records.map(
    ({ line, cells }): Row => ({
      place: `line ${line}`,
      cells: new Map(columns.map(([field, at]) => [field, cells[at] ?? ''])),
    }),
  );
  return { file, rows, favoursPoint: delimiter === ',' };
}

/** The user has named the fields, so nothing is guessed: the line and the delimiter are those that yield them. */
function findHeader(lines: readonly string[], fields: readonly string[]): { line: number; delimiter: string } {
  let nearest = { line: 1, delimiter: ',', merit: 0 };
  for (const [index, text] of lines.slice(0, headerWithinLines).entries()) {
    for (const delimiter of delimiters) {
      const names = namesIn(text, delimiter);
      const found = fields.filter((field) => namesFor(field, names).length > 0).length;
      if (found === fields.length) return { line: index + 1, delimiter };
      // The nearest miss serves only to say which fields there are.
      const merit = names.length > 2 ? found + 1 : 0;
      if (merit > nearest.merit) nearest = { line: index + 1, delimiter, merit };
    }
  }
  return nearest;
}

function namesIn(line: string, delimiter: string): string[] {
  return parse(line.slice(0, longestHeader), { delimiter, trim: true, skip_records_with_error: true })[0] ?? [];
}

/** Leaves out the rows that have nothing in them. */
function split(text: string, delimiter: string, file: string, firstLine: number): CsvRecord[] {
  const records: CsvRecord[] = [];
  let line = firstLine;
  const collect = (record: string[], { lines }: { lines: number }): null => {
    const cells = record.map(tidyText);
    if (cells.some(Boolean)) records.push({ line, cells });
    line = firstLine + lines;
    return null;
  };
  try {
    parse(text, { delimiter, record_delimiter: '\n', relax_column_count: true, trim: true, on_record: collect });
    return records;
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const cause = error.code === 'CSV_QUOTE_NOT_CLOSED' ? 'is never closed' : 'stands in the middle of a cell';
    throw new InputError(`${file}, line ${line}: a quote (") ${cause}; put the cell in quotes, and double any within`);
  }
}

function columnOf(field: string, { line, cells }: CsvRecord, file: string): number {
  const [name, ...others] = namesFor(field, cells);
  if (name === undefined) throw unknownField(`${file}, line ${line}: the header`, field, cells);
  if (others.length > 0) throw new InputError(`${file}, line ${line}: two columns are ${quote(field)}; rename one`);
  return cells.indexOf(name);
}

/** A bare delimiter in a cell, as in `0,5`, moves the cells after it. One at the end of every row moves nothing. */
function refuseShifted(records: readonly CsvRecord[], width: number, delimiter: string, file: string): void {
  const isEven = records.every(({ cells }) => cells.length === records[0]?.cells.length);
  const shifted = records.find(({ cells }) => (isEven ? cells.slice(width).some(Boolean) : cells.length > width));
  if (!shifted) return;
  const counts = `${quote(shifted.cells.join(delimiter))} has ${shifted.cells.length} cells, and the header ${width}`;
  const fix = `put quotes around each value that has a ${quote(delimiter)} in it`;
  throw new InputError(`${file}, line ${shifted.line}: ${counts}; ${fix}`);
}
