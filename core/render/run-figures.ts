import type { Score } from '../score.ts';

export const round = (value: number, digits = 2): number => Number(value.toFixed(digits));

/** Rounded down, so that a run which missed something never reads as 100%. */
export function formatPercent(percent: number): string {
  return `${Math.floor(percent * 10 + 1e-9) / 10}%`;
}

export function formatScore(score: Score | null): string {
  if (!score || score.possible === 0) return 'no score';
  const { earned, possible, percent, partialPercent } = score;
  const shown = formatPercent(percent ?? partialPercent ?? 0);
  return `${round(earned, 4)}/${round(possible, 4)} (${percent === null ? `partial: ${shown}` : shown})`;
}
