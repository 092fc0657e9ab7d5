import './output.css';
import { type ReactNode, useState } from 'react';
import { count } from '../../core/render/figures.ts';

interface Props {
  text: string;
  /** How many lines show until the rest is asked for. */
  lines?: number;
  /** Shows the last lines instead of the first, as a log has its verdict there. */
  fromEnd?: boolean;
}

/** One very long line is cut as this many would be. */
const charactersPerLine = 200;

/** Text as a program wrote it. */
export function Output({ text, lines = Number.POSITIVE_INFINITY, fromEnd }: Props): ReactNode {
  const [isWhole, setWhole] = useState(false);
  const all = text.trimEnd().split(/\r?\n/);
  const part = <Items extends string | string[]>(items: Items, size: number): Items =>
    (fromEnd ? items.slice(-size) : items.slice(0, size)) as Items;
  const whole = all.join('\n');
  const cut = part(part(all, lines).join('\n'), lines * charactersPerLine);
  return (
    <div className="output">
      <pre>{isWhole ? whole : cut}</pre>
      {cut !== whole && (
        <button type="button" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
          {isWhole ? 'Show less' : `Show all ${all.length > lines ? count(all.length, 'line') : 'of it'}`}
        </button>
      )}
    </div>
  );
}
