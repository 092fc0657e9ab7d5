import type { Interval, Report } from '../analysis/report.ts';

/** Writes a figure, and passes on the lack of one. */
export type Figure = (value: number | null | undefined) => string | null;

function figure(options: Intl.NumberFormatOptions, unit = '', scale = 1): Figure {
  let format: Intl.NumberFormat | undefined;
  return (value) => {
    format ??= new Intl.NumberFormat('en-US', { signDisplay: 'negative', ...options });
    return value === null || value === undefined ? null : `${format.format(value * scale)}${unit}`;
  };
}

const decimals = (digits: number) => ({ minimumFractionDigits: digits, maximumFractionDigits: digits });
/** Whole numbers in full, and small ones to as many digits as say something. */
const digits = (significant: number) =>
  ({ maximumFractionDigits: 0, maximumSignificantDigits: significant, roundingPriority: 'morePrecision' }) as const;

export const percent = figure(decimals(1), '%', 100);
export const level = figure({ maximumFractionDigits: 2 }, '%', 100);
export const amount = figure(digits(4));
export const whole = figure(decimals(0));
export const seconds = figure(digits(3), ' s');
const cents = figure({ style: 'currency', currency: 'USD' });
const partsOfCents = figure({
  style: 'currency',
  currency: 'USD',
  minimumSignificantDigits: 2,
  maximumSignificantDigits: 2,
});
export const dollars: Figure = (usd) => (usd && usd < 0.1 ? partsOfCents : cents)(usd);
export const ratio = figure(digits(3), '×');
export const statistic = figure(decimals(3));

export const pValue: Figure = (p) => (typeof p === 'number' && p < 0.0001 ? '<0.0001' : (p?.toFixed(4) ?? null));

export function span(interval: Readonly<Interval> | null | undefined, write: Figure): string | null {
  return interval ? `${write(interval[0])} to ${write(interval[1])}` : null;
}

/** How a metric is written: its values, differences with and without their unit, and a difference's size. */
export type Scale = Record<'value' | 'difference' | 'bareDifference' | 'size', Figure>;

const signed = { signDisplay: 'exceptZero' } as const;
const fractions: Scale = {
  value: percent,
  difference: figure({ ...decimals(1), ...signed }, ' points', 100),
  bareDifference: figure({ ...decimals(1), ...signed }, '', 100),
  size: figure(digits(3), ' points', 100),
};
const signedAmount = figure({ ...digits(4), ...signed });
const amounts: Scale = { value: amount, difference: signedAmount, bareDifference: signedAmount, size: amount };

export function isFraction({ range }: Pick<Report, 'range'>): boolean {
  return range?.[0] === 0 && range[1] === 1;
}

export function scaleOf(metric: Pick<Report, 'range'>): Scale {
  return isFraction(metric) ? fractions : amounts;
}

export function count(number: number, noun: string): string {
  return `${whole(number)} ${noun}${number === 1 ? '' : 's'}`;
}

export function shortHash(hash: string): string {
  return hash.slice(0, 12);
}
