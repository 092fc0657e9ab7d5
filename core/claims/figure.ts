import { isObject, objectsOf, parseJson } from '../json.ts';
import { quote, suggest } from '../parse.ts';

/** What a figure can be. A pair of numbers is an interval, and null is a figure that the report has no value for. */
export type Value = number | string | boolean | null | readonly [number, number];

type Step = { written: string } & (
  | { kind: 'key'; key: string }
  | { kind: 'index'; index: number }
  | { kind: 'match'; fields: [key: string, value: string][] }
);

type Found<T> = { value: T; problem?: never } | { problem: string };

const quoted = String.raw`"(?:[^"\\]|\\.)*"`;
const field = String.raw`\s*(\w+)\s*=\s*(${quoted}\s*|[^\s"',\]][^,\]]*)`;
const anyStep = new RegExp(
  String.raw`(?:^|\.)(?<key>[\p{L}\p{N}_@-]+)|\[(?:(?<index>-?\d+)|(?<text>${quoted})|(?<fields>${field}(?:,${field})*))\]`,
  'guy',
);
const choicesShown = 20;

/** The steps of a path such as `arms[name=candidate].interval[0]`, or null if it is none. */
export function stepsOf(path: string): Step[] | null {
  const steps = [...path.matchAll(anyStep)].map(({ 0: written, groups: { key, index, text, fields } = {} }): Step => {
    if (index) return { written, kind: 'index', index: Number(index) };
    if (!fields) return { written, kind: 'key', key: key ?? unquoted(text) };
    const pairs = [...fields.matchAll(new RegExp(field, 'gu'))];
    return { written, kind: 'match', fields: pairs.map(([, key = '', value]) => [key, unquoted(value)]) };
  });
  return steps.length > 0 && pathOf(steps) === path ? steps : null;
}

/** The one value that a path names in a report, or why there is none. */
export function findFigure(report: unknown, path: string): Found<Value> {
  const steps = stepsOf(path) ?? [];
  let value = report;
  for (const [depth, step] of steps.entries()) {
    if (value === null) break;
    const found = take(step, value);
    if (found.problem !== undefined)
      return { problem: `${depth === 0 ? 'the report' : pathOf(steps.slice(0, depth))} ${found.problem}` };
    value = found.value;
  }
  if (isValue(value, steps)) return { value };
  const next = Array.isArray(value) ? listAdvice(value) : `add one of its keys: ${shown(Object.keys(Object(value)))}`;
  return { problem: `${path} is not one figure; ${next}` };
}

function take(step: Step, from: unknown): Found<unknown> {
  if (isObject(from)) {
    const keys = Object.keys(from);
    if (step.kind !== 'key') return { problem: `is not a list; its keys are ${shown(keys)}` };
    return keys.includes(step.key)
      ? { value: from[step.key] }
      : { problem: `has no ${quote(step.key)}; ${nearest(step.key, keys)}` };
  }
  if (!Array.isArray(from)) return { problem: `is one figure already; leave out ${step.written}` };
  switch (step.kind) {
    case 'key':
      return step.key === 'length' ? { value: from.length } : { problem: `is a list; ${listAdvice(from)}` };
    case 'index': {
      const value = from.at(step.index);
      return value === undefined ? { problem: `has no item ${step.index}; it has ${from.length}, from 0` } : { value };
    }
    case 'match':
      return match(step.fields, from);
  }
}

function match(fields: readonly [string, string][], list: readonly unknown[]): Found<unknown> {
  let items = objectsOf(list);
  for (const [key, wanted] of fields) {
    const values = items.flatMap((item) => (isObject(item[key]) || !Object.hasOwn(item, key) ? [] : String(item[key])));
    if (!values.includes(wanted)) {
      const advice = values.length > 0 ? nearest(wanted, values) : nearest(key, Object.keys(items[0] ?? {}));
      return { problem: `has no item whose ${key} is ${quote(wanted)}; ${advice}` };
    }
    items = items.filter((item) => !isObject(item[key]) && String(item[key]) === wanted);
  }
  if (items.length === 1) return { value: items[0] };
  return { problem: `has ${items.length} such items; add a field that tells them apart, after a comma` };
}

/** Only its name tells an interval from a list that happens to have two numbers. */
function isValue(value: unknown, steps: readonly Step[]): value is Value {
  if (!Array.isArray(value)) return !isObject(value);
  const isPair = value.length === 2 && value.every((end) => typeof end === 'number');
  return isPair && /interval|range/i.test(steps.at(-1)?.written ?? '');
}

function listAdvice(list: readonly unknown[]): string {
  const [key, name] = Object.entries(objectsOf(list)[0] ?? {}).find(([, value]) => typeof value === 'string') ?? [];
  return `pick an item, as in [${key ? `${key}=${quote(String(name))}` : 0}], or count them with .length`;
}

function nearest(name: string, choices: readonly string[]): string {
  const distinct = [...new Set(choices)];
  const advice = suggest(name, distinct);
  return distinct.length > choicesShown ? advice.replace(/\? The choices are .*/s, '?') : advice;
}

const shown = (names: readonly string[]): string => names.slice(0, choicesShown).join(', ');
const pathOf = (steps: readonly Step[]): string => steps.map(({ written }) => written).join('');
const unquoted = (text = ''): string => (text.startsWith('"') ? String(parseJson(text) ?? text) : text.trim());
