import type { ScaleOptions } from '@observablehq/plot';

/** What a run's charts share, so that they line up. */
export const frame = { height: 220, marginLeft: 44, marginTop: 26, marginBottom: 34 };

/** An axis of turns has no ticks between whole numbers. */
export const turnAxis: ScaleOptions = {
  label: 'Turn',
  tickFormat: (turn) => (Number.isInteger(turn) ? String(turn) : ''),
  tickSize: 0,
};
