import { type ReactNode, useState } from 'react';
import { count, whole } from '../../core/render/figures.ts';
import { Button } from './button.tsx';

/** The start of a list of any length, and a button that shows `step` more of it. */
export function useMore<Item>(
  items: readonly Item[],
  step: number,
  noun: string,
  first = step,
): [shown: Item[], button: ReactNode] {
  const [length, setLength] = useState(first);
  const left = items.length - length;
  const button = left > 0 && (
    <Button kind="quiet" onClick={() => setLength(length + step)}>
      {`Show ${count(Math.min(left, step), `more ${noun}`)}${left > step ? ` of ${whole(left)}` : ''}`}
    </Button>
  );
  return [items.slice(0, length), button];
}
