import { type Markish, type PlotOptions, type ScaleOptions, text } from '@observablehq/plot';
import type { Report } from '../../core/analysis/report.ts';
import { singleLine } from '../../core/render/controls.ts';
import { amount, isFraction, level } from '../../core/render/figures.ts';

const fontSize = 12;

/** The range of a share or a score. */
export const fractions: Report['range'] = [0, 1];

/** For a metric's values. A range is shown whole, so that a small difference looks small. */
export function valueAxis({ range }: Pick<Report, 'range'>): ScaleOptions {
  return {
    ...(range ? { domain: range } : { zero: true, nice: true }),
    label: null,
    ticks: 5,
    tickFormat: isFraction({ range }) ? level : amount,
  };
}

/** A plot of one line for each label, whose marks have the label's index as their `y`. `x` may have a label. */
export function labelledRows(labels: readonly string[], width: number, x: ScaleOptions, marks: Markish[]): PlotOptions {
  const [marginLeft, marginBottom] = [Math.round(width / 3), x.label ? 36 : 24];
  return {
    height: labels.length * 26 + marginBottom + 4,
    marginLeft,
    marginTop: 0,
    marginBottom,
    x: { insetLeft: 10, grid: true, ...x },
    y: { type: 'linear', axis: null, domain: [labels.length - 0.5, -0.5] },
    marks: [...marks, rowLabels(labels, marginLeft, { dx: -marginLeft })],
  };
}

/** Text at the left of a plot's rows, which are numbered from 0. It is cut short at `width` pixels. */
export function rowLabels(labels: readonly string[], width: number, shift: { dx?: number; dy?: number }): Markish {
  return text(labels, {
    y: (_, index) => index,
    text: singleLine,
    frameAnchor: 'left',
    ...shift,
    fontSize,
    lineWidth: width / fontSize / 1.1,
    textOverflow: 'ellipsis',
    fill: 'var(--text)',
  });
}
