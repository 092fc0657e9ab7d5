import { dot, type PlotOptions, ruleX, ruleY, text } from '@observablehq/plot';
import { type ReactNode, useCallback } from 'react';
import type { Interval, Report } from '../../core/analysis/report.ts';
import { isFraction, level, scaleOf, span } from '../../core/render/figures.ts';
import type { Tone } from '../components/badge.tsx';
import { rowLabels, valueAxis } from './axes.ts';
import { Figure } from './figure.tsx';

export interface Estimate {
  name: string;
  value: number | null;
  interval?: Interval | null;
  tone?: Tone;
}

interface Props {
  label: string;
  estimates: readonly Estimate[];
  range: Report['range'];
  /** Differences lie on both sides of a line at zero. */
  kind: 'values' | 'differences';
  /** How far below zero a difference may be. */
  margin?: number | null;
}

const rowHeight = 48;
const characterWidth = 6.2;

/** One row for each estimate: its name and figures, above a dot on its interval. */
export function IntervalPlot({ label, estimates, range, kind, margin }: Props): ReactNode {
  const options = useCallback(
    (width: number) => optionsOf({ estimates, range, kind, margin }, width),
    [estimates, range, kind, margin],
  );
  const readings = estimates.map((estimate) => `${estimate.name}: ${readingOf(estimate, { range, kind })}`);
  return <Figure label={`${label}. ${readings.join('; ')}`} options={options} />;
}

function readingOf({ value, interval }: Estimate, { range, kind }: Pick<Props, 'range' | 'kind'>): string {
  const scale = scaleOf({ range });
  const [figure, bound] = kind === 'values' ? [scale.value, scale.value] : [scale.difference, scale.bareDifference];
  return value === null ? 'no value' : `${figure(value)}${interval ? ` (${span(interval, bound)})` : ''}`;
}

function optionsOf(props: Omit<Props, 'label'>, width: number): PlotOptions {
  const { estimates, range, kind, margin } = props;
  const rows = estimates.map((estimate, y) => ({ ...estimate, y, reading: readingOf(estimate, props) }));
  const colour = ({ tone = 'accent' }: Estimate): string => `var(--${tone === 'neutral' ? 'muted' : tone})`;
  const readingWidth = Math.max(...rows.map(({ reading }) => reading.length)) * characterWidth;
  const reach = Math.max(
    margin ?? 0,
    ...rows.flatMap(({ value, interval }) => [value ?? 0, ...(interval ?? [])].map(Math.abs)),
  );
  const inPoints = isFraction({ range });
  const side = reach * 1.1 || (inPoints ? 0.1 : 1);
  const tickFormat = inPoints
    ? (tick: number) => `${tick > 0 ? '+' : ''}${level(tick)?.slice(0, -1)}`
    : scaleOf({ range }).difference;
  const differenceAxis = { domain: [-side, side], ticks: 5, tickFormat, label: inPoints ? 'Points' : null };
  // Each row has its own piece of a line, which leaves room for the text between them.
  const piece = { y1: ({ y }: { y: number }) => y - 0.2, y2: ({ y }: { y: number }) => y + 0.3 };
  return {
    height: rows.length * rowHeight + 40,
    marginLeft: 14,
    marginRight: 14,
    marginTop: 0,
    marginBottom: kind === 'differences' && inPoints ? 36 : 24,
    x: kind === 'values' ? valueAxis({ range }) : differenceAxis,
    y: { type: 'linear', axis: null, domain: [rows.length - 0.6, -0.6] },
    color: { type: 'identity' },
    marks: [
      ruleY(rows, { y: 'y', stroke: 'var(--line)' }),
      kind === 'differences' ? ruleX(rows, { x: () => 0, ...piece, stroke: 'var(--text)' }) : null,
      margin ? ruleX(rows, { x: () => -margin, ...piece, stroke: 'var(--warn)', strokeDasharray: '3 2' }) : null,
      ruleY(
        rows.filter(({ interval }) => interval),
        {
          y: 'y',
          x1: (row) => row.interval[0],
          x2: (row) => row.interval[1],
          stroke: colour,
          strokeWidth: 3,
          strokeLinecap: 'round',
        },
      ),
      dot(rows, { x: 'value', y: 'y', r: 5.5, fill: colour, stroke: 'var(--surface)', strokeWidth: 1.5 }),
      rowLabels(
        rows.map(({ name }) => name),
        width - readingWidth - 12,
        { dx: -14, dy: -18 },
      ),
      text(rows, { y: 'y', text: 'reading', frameAnchor: 'right', dx: 14, dy: -18 }),
    ],
  };
}
