/** A Python value that JSON can hold. An `int` is a bigint and a `float` a number, so 0 and 0.0 stay apart. */
export type Value = null | boolean | bigint | number | string | Value[] | Map<string, Value>;

const token = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** More than any type can describe, and less than would overflow a checker's stack. */
const deepest = 100;

/** Reads JSON as Python does. Throws for anything else, for a number too large to be a float, and past `deepest`. */
export function parseValue(json: string): Value {
  // So that an error's position is in the text as it was written.
  JSON.parse(json);
  // `JSON.parse` would round long integers, make 0.0 of 0, and move keys that look like numbers.
  const marked = json.replace(token, (text) =>
    text.startsWith('"') ? `"s${text.slice(1)}` : /^-?\d+$/.test(text) ? `"i${text}"` : text,
  );
  return unmarked(JSON.parse(marked));
}

function unmarked(value: unknown, depth = 0): Value {
  if (depth > deepest) throw new RangeError(`it is nested more than ${deepest} deep`);
  if (typeof value === 'string') return value.startsWith('i') ? BigInt(value.slice(1)) : value.slice(1);
  if (typeof value === 'number' && !Number.isFinite(value)) throw new RangeError('a number is too large for a float');
  if (typeof value !== 'object' || value === null) return value as Value;
  if (Array.isArray(value)) return value.map((item) => unmarked(item, depth + 1));
  return new Map(Object.entries(value).map(([key, inner]) => [key.slice(1), unmarked(inner, depth + 1)]));
}

/** Type-strict at every depth: `True` is not `1`, and `0` is not `0.0`. The order of a dict's keys does not count. */
export function isSame(a: Value | undefined, b: Value | undefined): boolean {
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, at) => isSame(item, b[at]));
  if (!(a instanceof Map)) return a === b;
  return b instanceof Map && a.size === b.size && [...a].every(([key, item]) => isSame(item, b.get(key)));
}

export function toJson(value: Value): string {
  return write(value, String);
}

export function toPython(value: Value): string {
  return write(value, (word) => (word === null ? 'None' : word ? 'True' : 'False'));
}

/** One text for all values that are the same. */
export function keyOf(value: Value): string {
  const plain = (inner: Value): Value => {
    if (Array.isArray(inner)) return inner.map(plain);
    if (!(inner instanceof Map)) return inner === 0 ? 0 : inner;
    return new Map([...inner].sort(([a], [b]) => (a < b ? -1 : 1)).map(([key, item]) => [key, plain(item)]));
  };
  return toJson(plain(value));
}

/** As it leaves a sandbox, where all but ASCII is escaped. */
export function bytesOf(value: Value): number {
  return toJson(value).replace(/[^ -~]/g, '\\u0000').length;
}

function write(value: Value, spell: (word: boolean | null) => string): string {
  if (typeof value === 'bigint') return String(value);
  if (typeof value === 'number') return Object.is(value, -0) ? '-0.0' : String(value).replace(/^-?\d+$/, '$&.0');
  if (typeof value === 'string') return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map((item) => write(item, spell)).join(', ')}]`;
  if (!(value instanceof Map)) return spell(value);
  return `{${[...value].map(([key, item]) => `${JSON.stringify(key)}: ${write(item, spell)}`).join(', ')}}`;
}
