import { sum } from '../statistics/summaries.ts';
import type { Value } from './values.ts';

/*
 * What generated programs are made of. Each operation is written twice: in Python for the task's solution, and here to
 * make its outputs, so that generating needs no sandbox. `validate` shows that the two agree.
 */

export interface Operation<Item, Result = Item[]> {
  /** An expression of `xs` and `k`. */
  python: string;
  apply(xs: Item[], k: number): Result;
}

export interface Ending<Item> extends Operation<Item, Value> {
  returns: string;
}

export interface Family<Item> {
  type: string;
  /** `draw` gives a whole number below its bound. */
  item(draw: (bound: number) => number): Item;
  asValue(item: Item): Value;
  steps: Operation<Item>[];
  endings: Ending<Item>[];
}

const step = <Item>(python: string, apply: Operation<Item>['apply']): Operation<Item> => ({ python, apply });

function ofAnyList<Item extends number | string>(): Operation<Item>[] {
  return [
    step('xs[::-1]', (xs) => xs.toReversed()),
    step('sorted(xs)', (xs) => xs.toSorted((a, b) => Number(a > b) - Number(a < b))),
    step('list(dict.fromkeys(xs))', (xs) => [...new Set(xs)]),
    step('xs[k:] + xs[:k]', (xs, k) => [...xs.slice(k), ...xs.slice(0, k)]),
    step('xs[1:]', (xs) => xs.slice(1)),
    step('xs[::2]', (xs) => xs.filter((_, at) => at % 2 === 0)),
  ];
}

export const numbers: Family<number> = {
  type: 'list[int]',
  item: (draw) => draw(25) - 6,
  asValue: BigInt,
  steps: [
    ...ofAnyList<number>(),
    step('[x + k for x in xs]', (xs, k) => xs.map((x) => x + k)),
    step('[x * k for x in xs]', (xs, k) => xs.map((x) => x * k)),
    step('[x // k for x in xs]', (xs, k) => xs.map((x) => Math.floor(x / k))),
    step('[abs(x) for x in xs]', (xs) => xs.map(Math.abs)),
    step('[x for x in xs if x % k != 0]', (xs, k) => xs.filter((x) => x % k !== 0)),
    step('[x for x in xs if x > k]', (xs, k) => xs.filter((x) => x > k)),
    step('[x + i for i, x in enumerate(xs)]', (xs) => xs.map((x, at) => x + at)),
    step('[b - a for a, b in zip(xs, xs[1:])]', (xs) => xs.slice(1).map((b, at) => b - (xs[at] ?? 0))),
    step('[sum(xs[: i + 1]) for i in range(len(xs))]', (xs) => xs.map((_, at) => sum(xs.slice(0, at + 1)))),
  ],
  endings: [
    { returns: 'int', python: 'sum(xs)', apply: (xs) => BigInt(sum(xs)) },
    {
      returns: 'int | None',
      python: 'max(xs, default=None)',
      apply: (xs) => (xs.length > 0 ? BigInt(Math.max(...xs)) : null),
    },
    { returns: 'float', python: 'sum(xs) / 2', apply: (xs) => sum(xs) / 2 },
    { returns: 'list[bool]', python: '[x % 2 == 0 for x in xs]', apply: (xs) => xs.map((x) => x % 2 === 0) },
  ],
};

const letters = 'abdeiklmnorst';

export const words: Family<string> = {
  type: 'list[str]',
  item: (draw) => Array.from({ length: 1 + draw(6) }, () => letters[draw(letters.length)]).join(''),
  asValue: String,
  steps: [
    ...ofAnyList<string>(),
    step('[x[::-1] for x in xs]', (xs) => xs.map((x) => [...x].reverse().join(''))),
    step('[x[:k] for x in xs]', (xs, k) => xs.map((x) => x.slice(0, k))),
    step('[x[:1].upper() + x[1:] for x in xs]', (xs) => xs.map((x) => x.slice(0, 1).toUpperCase() + x.slice(1))),
    step('["".join(sorted(x)) for x in xs]', (xs) => xs.map((x) => [...x].sort().join(''))),
    step('["".join(c for c in x if c not in "aeio") for x in xs]', (xs) => xs.map((x) => x.replace(/[aeio]/g, ''))),
    step('[x for x in xs if len(x) >= k]', (xs, k) => xs.filter((x) => x.length >= k)),
    step('sorted(xs, key=len)', (xs) => xs.toSorted((a, b) => a.length - b.length)),
  ],
  endings: [
    { returns: 'str', python: '"-".join(xs)', apply: (xs) => xs.join('-') },
    { returns: 'str', python: '"".join(x[-1:] for x in xs)', apply: (xs) => xs.map((x) => x.slice(-1)).join('') },
    {
      returns: 'dict[str, int]',
      python: '{x: len(x) for x in xs}',
      apply: (xs) => new Map(xs.map((x) => [x, BigInt(x.length)])),
    },
  ],
};
