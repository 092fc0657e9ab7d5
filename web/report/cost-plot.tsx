import { dot, type PlotOptions, ruleX, text } from '@observablehq/plot';
import { type ReactNode, useCallback, useMemo } from 'react';
import type { Interval } from '../../core/analysis/report.ts';
import { dollars, percent, whole } from '../../core/render/figures.ts';
import { colourAt, Legend } from '../components/legend.tsx';
import { fractions, valueAxis } from './axes.ts';
import { Figure } from './figure.tsx';

export interface Spender {
  name: string;
  /** From 0 to 1. */
  mean: number | null;
  interval: Interval | null;
  usd: number | null;
  tokens?: number | null;
}

const exactDollars = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD', maximumFractionDigits: 8 });

const units = {
  usd: { label: 'Cost a run', tick: (usd: number) => exactDollars.format(usd), write: dollars },
  tokens: { label: 'Tokens a run', tick: '~s', write: (tokens: number) => `${whole(tokens)} tokens` },
};

/** By dollars, or by tokens if that places more of them. Marks are numbered, since names would cover each other. */
export function CostPlot({ metric, spenders }: { metric: string; spenders: readonly Spender[] }): ReactNode {
  const { unit, points } = useMemo(() => {
    const [byDollars, byTokens] = [pointsOf(spenders, 'usd'), pointsOf(spenders, 'tokens')];
    return byDollars.length >= byTokens.length
      ? { unit: units.usd, points: byDollars }
      : { unit: units.tokens, points: byTokens };
  }, [spenders]);
  const options = useCallback(
    (): PlotOptions => ({
      height: 230,
      marginTop: 12,
      marginRight: 24,
      marginBottom: 36,
      x: {
        zero: true,
        nice: true,
        insetLeft: 14,
        ticks: 4,
        tickFormat: unit.tick,
        label: unit.label,
      },
      y: { ...valueAxis({ range: fractions }), insetBottom: 12, grid: true },
      color: { type: 'identity' },
      marks: [
        ruleX(
          points.filter(({ interval }) => interval),
          {
            x: 'cost',
            y1: (point) => point.interval[0],
            y2: (point) => point.interval[1],
            stroke: 'colour',
            strokeWidth: 1.5,
          },
        ),
        dot(points, {
          x: 'cost',
          y: 'mean',
          r: 9,
          fill: 'var(--surface)',
          stroke: 'colour',
          strokeWidth: 2,
          title: 'name',
        }),
        text(points, {
          x: 'cost',
          y: 'mean',
          text: 'sign',
          fill: 'var(--text)',
          fontWeight: 600,
          pointerEvents: 'none',
        }),
      ],
    }),
    [points, unit],
  );
  if (points.length === 0) return <p className="muted">No scored run has a cost or a count of tokens.</p>;
  const unplaced = spenders.length - points.length;
  return (
    <>
      <Figure label={`${metric} against ${unit.label.toLowerCase()}`} options={options} />
      <Legend
        entries={points.map((point) => ({ ...point, note: `${percent(point.mean)} for ${unit.write(point.cost)}` }))}
      />
      {unplaced > 0 && <p className="muted">{unplaced} left out, for lack of a score or a cost.</p>}
    </>
  );
}

function pointsOf(
  spenders: readonly Spender[],
  unit: keyof typeof units,
): (Spender & { cost: number; sign: number; colour: string })[] {
  const points = spenders.flatMap((spender, index) => {
    const cost = spender[unit] ?? null;
    return spender.mean === null || cost === null ? [] : { ...spender, cost, sign: index + 1, colour: colourAt(index) };
  });
  return points.some(({ cost }) => cost > 0) ? points : [];
}
