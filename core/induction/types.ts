import type { Value } from './values.ts';

export const typeNames = 'int, float, bool, str, None, list[T], dict[str, T] and T | U';

type Fits = (value: Value) => boolean;

const scalars = new Map<string | undefined, Fits>([
  ['int', (value) => typeof value === 'bigint'],
  ['float', (value) => typeof value === 'number'],
  ['bool', (value) => typeof value === 'boolean'],
  ['str', (value) => typeof value === 'string'],
  ['None', (value) => value === null],
]);

/** The test of a type in Python's notation, or null if it is not made of `typeNames`. */
export function parseType(text: string): Fits | null {
  const tokens: string[] = text.match(/\w+|\S/g) ?? [];
  const take = (...wanted: string[]): boolean =>
    wanted.every((word, at) => tokens[at] === word) && tokens.splice(0, wanted.length).length > 0;

  function single(): Fits | null {
    const isList = take('list', '[');
    if (!isList && !take('dict', '[', 'str', ',')) return scalars.get(tokens.shift()) ?? null;
    const inner = union();
    if (!inner || !take(']')) return null;
    return isList
      ? (value) => Array.isArray(value) && value.every(inner)
      : (value) => value instanceof Map && [...value.values()].every(inner);
  }

  function union(): Fits | null {
    const first = single();
    if (!first || !take('|')) return first;
    const rest = union();
    return rest && ((value) => first(value) || rest(value));
  }

  const fits = union();
  return tokens.length === 0 ? fits : null;
}
