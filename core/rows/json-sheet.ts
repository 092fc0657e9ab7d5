import { InputError, messageOf } from '../errors.ts';
import { isObject, type JsonObject } from '../json.ts';
import { quote } from '../parse.ts';
import { type Cell, namesFor, type Row, type Sheet, tidyText, unknownField } from './sheet.ts';

/** Python writes these numbers bare, although JSON has none of them. */
const textOrNonFinite = /"[^"\\]*(?:\\.[^"\\]*)*"?|(NaN|-?Infinity)/g;

export function jsonSheet(lines: readonly string[], file: string, fields: readonly string[]): Sheet {
  const records = entriesOf(lines, file).map(({ place, value }) => {
    if (isObject(value)) return { place, value };
    throw new InputError(`${file}, ${place}: it must be an object, such as {"task": "a", "arm": "b", "score": 1}`);
  });
  const lacking = fields.find((field) => records.every(({ value }) => lookUp(value, field) === undefined));
  if (records[0] && lacking !== undefined) throw unknownField(file, lacking, pathsOf(records[0].value));
  const rows = records.map(({ place, value }): Row => {
    const cells = fields.map((field): [string, Cell] => [field, toCell(lookUp(value, field), field, file, place)]);
    return { place, cells: new Map(cells) };
  });
  return { file, rows, favoursPoint: true };
}

function entriesOf(lines: readonly string[], file: string): { place: string; value: unknown }[] {
  if (lines.find((line) => line.trim())?.trim()[0] === '[') {
    const list = parse(lines.join('\n'), file, 'it must be one list of objects, or an object on each line');
    return [list].flat().map((value, index) => ({ place: `item ${index + 1}`, value }));
  }
  return lines.flatMap((line, index) => {
    const place = `line ${index + 1}`;
    const fix = 'each line must be one whole object, so mend or remove it';
    return line.trim() ? { place, value: parse(line.trim(), `${file}, ${place}`, fix) } : [];
  });
}

function parse(text: string, where: string, fix: string): unknown {
  const quoteBare = (match: string, bare?: string): string => (bare ? `"${bare}"` : match);
  try {
    return JSON.parse(/NaN|Infinity/.test(text) ? text.replace(textOrNonFinite, quoteBare) : text);
  } catch (error) {
    throw new InputError(`${where}: it is not JSON (${messageOf(error)}); ${fix}`);
  }
}

/** A key may have dots of its own, so the whole of `path` is tried before its parts. */
function lookUp(value: unknown, path: string): unknown {
  if (typeof value !== 'object' || value === null) return undefined;
  const keys = Object.keys(value);
  const key = keys.includes(path) ? path : namesFor(path, keys)[0];
  if (key !== undefined) return Reflect.get(value, key);
  return keys
    .filter((parent) => path.startsWith(`${parent}.`))
    .map((parent) => lookUp(Reflect.get(value, parent), path.slice(parent.length + 1)))
    .find((found) => found !== undefined);
}

function toCell(value: unknown, field: string, file: string, place: string): Cell {
  if (typeof value === 'number' || typeof value === 'boolean') return value;
  if (typeof value !== 'object' || value === null) return tidyText(String(value ?? ''));
  const part = quote(`${field}.${Object.keys(value)[0] ?? 'name'}`);
  throw new InputError(`${file}, ${place}: ${quote(field)} is not a single value; name a part of it, such as ${part}`);
}

function pathsOf(record: JsonObject, depth = 3): string[] {
  return Object.entries(record).flatMap(([key, value]) =>
    isObject(value) && depth > 1 ? pathsOf(value, depth - 1).map((path) => `${key}.${path}`) : key,
  );
}
