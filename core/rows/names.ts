import { InputError, TooLargeError } from '../errors.ts';
import { limits } from '../limits.ts';
import { quote, suggest } from '../parse.ts';
import { badCell, cellOf, excludeFlag, loosely, type Row, tidyText } from './sheet.ts';

/** The task or the arm of a row. */
export function nameOf(file: string, row: Row, field: string): string {
  const cell = cellOf(row, field);
  if (cell === '') {
    const fix = `fill it in, or leave such rows out with ${excludeFlag(row, field)}`;
    throw badCell(file, row, field, `and a run needs a task and an arm; ${fix}`);
  }
  if (typeof cell === 'number' && Math.abs(cell) > Number.MAX_SAFE_INTEGER)
    throw badCell(file, row, field, 'which is too long a number to keep its digits; put it in quotes');
  return String(cell);
}

/** In the order of their first rows, but with the baseline first. */
export function orderArms(file: string, names: readonly string[], baseline?: string): string[] {
  const arms = [...new Set(names)];
  if (arms.length > limits.resultsArms)
    throw new TooLargeError(
      `${file} has ${arms.length} arms, and the most is ${limits.resultsArms}; check --arm-field`,
    );
  if (baseline === undefined) return arms;
  const first = tidyText(baseline);
  if (!arms.includes(first)) throw new InputError(`${file} has no arm ${quote(baseline)}; ${suggest(baseline, arms)}`);
  return [first, ...arms.filter((arm) => arm !== first)];
}

export function nameWarnings(tasks: readonly string[], arms: readonly string[]): string[] {
  const total = [...arms, ...tasks].find((name) => /^((grand |sub)?totals?|average|mean)$/.test(loosely(name)));
  return [
    ...lookAlikes('arms', arms),
    ...lookAlikes('tasks', tasks),
    ...(total
      ? [`The rows named ${quote(total)} count as runs; if they sum up others, leave them out with --exclude.`]
      : []),
  ];
}

/** Warns of the first two names that are likely one, typed in two ways. */
function lookAlikes(kind: 'tasks' | 'arms', names: readonly string[]): string[] {
  const seen = new Map<string, string>();
  for (const name of new Set(names)) {
    const earlier = seen.get(loosely(name));
    if (earlier)
      return [`${quote(earlier)} and ${quote(name)} count as two ${kind}; if they are one, spell them alike.`];
    seen.set(loosely(name), name);
  }
  return [];
}
