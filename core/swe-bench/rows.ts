import { InputError, messageOf } from '../errors.ts';
import { isObject } from '../json.ts';
import { quote } from '../parse.ts';

export interface Row {
  /** The file, and the row's place in it. */
  source: string;
  value: unknown;
}

/** The rows of JSON Lines, a JSON array, or an object keyed by instance id, whatever the file is called. */
export function parseRows(text: string, file: string): Row[] {
  const lines = text.split('\n').flatMap((line, index) => (line.trim() ? { line, number: index + 1 } : []));
  const isJsonLines = lines.length > 1 && /^\s*\{.*\}\s*$/s.test(lines[0]?.line ?? '');
  const rows = isJsonLines
    ? lines.map(({ line, number }) => parsed(line, `${file}, line ${number}`))
    : rowsIn(parsed(text.trim() || '[]', file));
  if (rows.length === 0) throw new InputError(`${file}: there are no rows in this file`);
  return rows;
}

function rowsIn({ source, value }: Row): Row[] {
  if (Array.isArray(value)) return value.map((row, index) => ({ source: `${source}, row ${index + 1}`, value: row }));
  if (!isObject(value)) return [{ source, value }];
  // What Proctor itself prints under --json.
  if (Array.isArray(value.items)) return rowsIn({ source, value: value.items });
  const entries = Object.entries(value);
  if ('instance_id' in value || !entries.some(([, row]) => isObject(row))) return [{ source, value }];
  return entries.map(([id, row]) => ({
    source: `${source}, key ${quote(id)}`,
    value: isObject(row) ? { instance_id: id, ...row } : row,
  }));
}

function parsed(json: string, source: string): Row {
  try {
    return { source, value: JSON.parse(json) };
  } catch (error) {
    throw new InputError(`${source}: this is not JSON: ${messageOf(error)}`);
  }
}
