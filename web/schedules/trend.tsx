import { dot, lineY, type PlotOptions, ruleX, text } from '@observablehq/plot';
import { type ReactNode, useCallback, useMemo } from 'react';
import { level, scaleOf, span } from '../../core/render/figures.ts';
import type { Night } from '../../core/schedules/night.ts';
import { colourAt, Legend } from '../components/legend.tsx';
import { Panel } from '../components/page.tsx';
import { Plot } from '../components/plot.tsx';
import { valueAxis } from '../report/axes.ts';

type Measured = NonNullable<Night['measured']>;

/** How far apart, in nights, the arms of one night stand at most, so that their intervals do not cover each other. */
const spread = 0.12;

/** Each arm's mean over the nights, which come newest first. Those with another metric than the newest leave a gap. */
export function Trend({ nights }: { nights: readonly Night[] }): ReactNode {
  const latest = nights.find(({ measured }) => measured)?.measured;
  const arms = useMemo(
    () => [...new Set(nights.flatMap(({ measured }) => measured?.arms.map(({ name }) => name) ?? []))],
    [nights],
  );
  const options = useCallback(
    (width: number) => (latest ? optionsOf(nights, arms, latest, width) : {}),
    [nights, arms, latest],
  );
  if (!latest) return null;
  const { value } = scaleOf(latest);
  return (
    <Panel title="Trend" actions={`${latest.metric}, with ${level(latest.level)} intervals`}>
      <Plot label={`Each arm's ${latest.metric} by night`} options={options} />
      <Legend
        entries={arms.map((name, index) => ({
          name,
          colour: colourAt(index),
          note: value(latest.arms.find((arm) => arm.name === name)?.mean) ?? undefined,
        }))}
      />
    </Panel>
  );
}

function optionsOf(nights: readonly Night[], arms: readonly string[], latest: Measured, width: number): PlotOptions {
  const { value } = scaleOf(latest);
  const points = nights.toReversed().flatMap(({ number, measured, since }) =>
    arms.map((arm, index) => {
      const own = measured?.metric === latest.metric ? measured.arms.find(({ name }) => name === arm) : undefined;
      const { mean = null, interval = null } = own ?? {};
      return {
        arm,
        mean,
        low: interval?.[0],
        high: interval?.[1],
        colour: colourAt(index),
        x: number + spread * ((index + 0.5) / arms.length - 0.5),
        hasRegressed: since?.arms.some((trend) => trend.arm === arm && trend.verdict === 'regressed'),
        title: `Night ${number}\n${arm}: ${value(mean)}${interval ? ` (${span(interval, value)})` : ''}`,
      };
    }),
  );
  const numbers = nights.map(({ number }) => number);
  const every = Math.ceil((numbers.length * 40) / width);
  const regressed = points.filter(({ hasRegressed }) => hasRegressed);
  return {
    height: 240,
    marginTop: 12,
    marginBottom: 36,
    marginLeft: 48,
    x: {
      domain: [Math.min(...numbers) - 0.5, Math.max(...numbers) + 0.5],
      ticks: numbers.filter((_, at) => at % every === 0),
      tickFormat: 'd',
      label: 'Night',
    },
    y: { ...valueAxis(latest), insetBottom: 10, grid: true },
    color: { type: 'identity' },
    marks: [
      ruleX(
        points.filter(({ low }) => low !== undefined),
        { x: 'x', y1: 'low', y2: 'high', stroke: 'colour', strokeOpacity: 0.35, strokeWidth: 3 },
      ),
      lineY(points, { x: 'x', y: 'mean', z: 'arm', stroke: 'colour', strokeWidth: 2 }),
      dot(regressed, { x: 'x', y: 'mean', r: 8, stroke: 'var(--bad)' }),
      text(regressed, {
        x: 'x',
        y: 'mean',
        text: () => 'regressed',
        dy: -16,
        fill: 'var(--bad)',
        stroke: 'var(--surface)',
      }),
      dot(points, { x: 'x', y: 'mean', r: 3.5, fill: 'colour', title: 'title', tip: true }),
    ],
  };
}
