import './legend.css';
import type { ReactNode } from 'react';

const seriesColours = 6;

/** For the series of a plot. Each follows the theme. */
export function colourAt(index: number): string {
  return `var(--series-${(index % seriesColours) + 1})`;
}

interface LegendEntry {
  name: string;
  colour: string;
  /** What its mark has written in it. */
  sign?: number;
  note?: string;
}

export function Legend({ entries }: { entries: readonly LegendEntry[] }): ReactNode {
  return (
    <ul className="legend">
      {entries.map(({ name, colour, sign, note }) => (
        <li key={`${sign} ${colour} ${name}`}>
          <span className="legend-mark" style={{ borderColor: colour, background: sign ? undefined : colour }}>
            {sign}
          </span>
          <span>
            {name} {note && note !== name && <span className="muted">{note}</span>}
          </span>
        </li>
      ))}
    </ul>
  );
}
