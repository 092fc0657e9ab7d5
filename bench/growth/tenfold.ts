import type { Figure } from '../part.ts';

export const grouped = (size: number): string => size.toLocaleString('en');

/** A cost at one size and at ten times that, and the bound on its growth. */
export function tenfold(name: string, unit: string, size: number, [small, large]: [number, number]): Figure[] {
  return [
    { name: `${name}: ${grouped(size)}`, value: small, unit },
    { name: `${name}: ${grouped(10 * size)}`, value: large, unit },
    { name: `${name}: growth`, value: large / small, unit: '×', atMost: 1.5 },
  ];
}
