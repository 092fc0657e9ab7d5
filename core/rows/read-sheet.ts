import { InputError, TooLargeError } from '../errors.ts';
import { limits } from '../limits.ts';
import { csvSheet } from './csv-sheet.ts';
import { jsonSheet } from './json-sheet.ts';
import type { Sheet } from './sheet.ts';

/** Reads `fields` from JSON Lines, a JSON list or CSV, whatever the file is called. */
export function readSheet(text: string, file: string, fields: readonly string[]): Sheet {
  const lines = text.replace(/^\ufeff/, '').split(/\r\n|\r|\n/, limits.resultsLines + 2);
  if (lines.length > limits.resultsLines + (lines.at(-1) === '' ? 1 : 0))
    throw new TooLargeError(`${file} has over ${limits.resultsLines} lines; keep only the runs to be compared`);
  // Within a quoted cell of CSV, an object's first quote would be doubled.
  const isJson = /^\s*(\[\s*)?(\{\s*["'}]|\])/.test(text) || lines.slice(0, 5).some((line) => /^\{"[^"]/.test(line));
  const sheet = text.trim() ? (isJson ? jsonSheet : csvSheet)(lines, file, fields) : null;
  if (!sheet?.rows.length) throw new InputError(`${file} has no rows; it needs one for each run`);
  return sheet;
}
