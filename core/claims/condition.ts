import type { Condition } from './claims-file.ts';
import type { Value } from './figure.ts';

type Relation = keyof Condition;

/** One part of a condition, with the value that it compares the figure with. */
export interface Requirement {
  relation: Relation;
  bound: Value;
  /** Where the bound is itself a figure of the report. */
  figure: string | null;
}

const relations: Record<Relation, { words: string; test(value: number, bound: number): boolean }> = {
  above: { words: 'above', test: (value, bound) => value > bound },
  atLeast: { words: 'at least', test: (value, bound) => value >= bound },
  below: { words: 'below', test: (value, bound) => value < bound },
  atMost: { words: 'at most', test: (value, bound) => value <= bound },
  equals: { words: 'equal to', test: (value, bound) => value === bound },
};

export function requirementsOf(condition: Condition, read: (path: string, key: string) => Value): Requirement[] {
  return (Object.keys(relations) as Relation[]).flatMap((relation): Requirement[] => {
    const given = condition[relation];
    if (given === undefined) return [];
    return typeof given === 'object'
      ? [{ relation, bound: read(given.figure, relation), figure: given.figure }]
      : [{ relation, bound: given, figure: null }];
  });
}

/** An interval meets a requirement only if both of its ends do. Nothing meets one without a value on each side. */
export function meets(value: Value, { relation, bound }: Requirement): boolean {
  if (value === null || bound === null) return false;
  if (kindOf(value) !== 'a number') return relation === 'equals' && value === bound;
  const ends = (side: Value): number[] => [side].flat().map(Number);
  return ends(value).every((end) => ends(bound).every((other) => relations[relation].test(end, other)));
}

/** Why the two could not be compared, whatever their values. */
export function mismatchOf(value: Value, { relation, bound }: Requirement): string | null {
  if (value === null || bound === null) return null;
  const [kind, other] = [kindOf(value), kindOf(bound)];
  if (kind !== 'a number' && relation !== 'equals') return `the figure is ${kind}, so only "equals" applies`;
  return kind === other ? null : `the figure is ${kind}, and this is ${other}`;
}

export function inWords(requirements: readonly Requirement[]): string {
  const parts = requirements.map(({ relation, bound, figure }) => {
    const value = bound === null ? 'no value' : [bound].flat().join(' to ');
    return `${relations[relation].words} ${figure ? `${figure} (${value})` : value}`;
  });
  return parts.join(', and ');
}

function kindOf(value: Value): string {
  return typeof value === 'string' ? 'text' : typeof value === 'boolean' ? 'true or false' : 'a number';
}
