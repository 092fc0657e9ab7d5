import { z } from 'zod';
import { amount, dollars, type Figure, percent, pValue, ratio, scaleOf, seconds, span } from '../render/figures.ts';
import type { Value } from './figure.ts';

export const formatSchema = z.enum(['number', 'percent', 'points', 'p', 'ratio', 'dollars', 'seconds']);
export type Format = z.infer<typeof formatSchema>;

const points = scaleOf({ range: [0, 1] }).difference;
const writers: Record<Format, Figure> = { number: amount, percent, points, p: pValue, ratio, dollars, seconds };

/** As a report would print it. */
export function formatValue(value: Value, format: Format): string {
  if (value === null) return 'no value';
  if (typeof value === 'object') return String(span(value, writers[format]));
  return String(typeof value === 'number' ? writers[format](value) : value);
}
