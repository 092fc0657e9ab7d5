export type Bounds = [low: number, high: number];
export type Range = readonly [least: number, most: number];

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function mean(values: readonly number[]): number {
  return sum(values) / values.length;
}

export function sumOfSquares(values: readonly number[], centre = mean(values)): number {
  return values.reduce((total, value) => total + (value - centre) ** 2, 0);
}

/** Of a sample. Zero for one value, and for values that differ only by rounding. */
export function variance(values: readonly number[]): number {
  const [least, most] = extent(values);
  return withoutNoise(most - least, most) > 0 ? sumOfSquares(values) / (values.length - 1) : 0;
}

export function extent(values: readonly number[]): Bounds {
  return [values.reduce((a, b) => Math.min(a, b), Infinity), values.reduce((a, b) => Math.max(a, b), -Infinity)];
}

export function clamp(value: number, [least, most]: Range): number {
  return Math.min(most, Math.max(least, value));
}

/** Zero for what is left of a sum of numbers of this size that cancel, as 0.1 + 0.2 - 0.3 does. */
export function withoutNoise(value: number, size: number): number {
  return Math.abs(value) <= 1e-11 * Math.abs(size) ? 0 : value;
}

export function tally(values: readonly number[]): Map<number, number> {
  const counts = new Map<number, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

/** The point nearest to `outside` at which `holds` still does. It must hold at `inside`, and change only once. */
export function boundary(holds: (value: number) => boolean, inside: number, outside: number): number {
  let [near, far] = [inside, outside];
  for (let step = 0; step < 44; step++) {
    const middle = (near + far) / 2;
    if (holds(middle)) near = middle;
    else far = middle;
  }
  return near;
}
