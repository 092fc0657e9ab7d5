import betainc from '@stdlib/math-base-special-betainc';
import { z } from 'zod';
import { tidy } from '../../score.ts';
import type { Proportion } from '../../statistics/proportions.ts';
import { clamp, sum } from '../../statistics/summaries.ts';

export const labelSchema = z.enum(['gained', 'lost', 'sharpened', 'unchanged']);
export type Label = z.infer<typeof labelSchema>;

const sharpening = 0.1;

/** The mean of the rate's posterior under Jeffreys' prior. */
export function rateOf({ count, total }: Proportion): number {
  return (count + 0.5) / (total + 1);
}

export function isInSupport(solved: Proportion, epsilon: number): boolean {
  return tidy(rateOf(solved)) >= epsilon;
}

/** With fewer, a task that no candidate solved would count as in. */
export function fewestSamples(epsilon: number): number {
  return Math.max(1, Math.floor(tidy(0.5 / epsilon)));
}

export function labelOf(before: Proportion, after: Proportion, epsilon: number): Label {
  const [was, is] = [isInSupport(before, epsilon), isInSupport(after, epsilon)];
  if (was !== is) return is ? 'gained' : 'lost';
  return is && tidy(rateOf(after) - rateOf(before)) > sharpening ? 'sharpened' : 'unchanged';
}

/** The chance that the true rates deserve each label. */
export function posteriorOf(before: Proportion, after: Proportion, epsilon: number): Record<Label, number> {
  const [wasOut, isOut] = [chanceBelow(epsilon, before), chanceBelow(epsilon, after)];
  const sharpened = chanceOfSharpening(before, after, epsilon);
  const [gained, lost] = [wasOut * (1 - isOut), (1 - wasOut) * isOut];
  return { gained, lost, sharpened, unchanged: clamp(1 - gained - lost - sharpened, [0, 1]) };
}

function chanceBelow(rate: number, { count, total }: Proportion): number {
  return betainc(clamp(rate, [0, 1]), count + 0.5, total - count + 0.5);
}

const slices = 200;

/**
 * Cuts the earlier rate's posterior into slices, each of which has its exact weight. They are equal in the arcsine of the
 * rate's root, where any posterior is a bump about 1 / (2 √n) wide, and only that bump is covered.
 */
function chanceOfSharpening(before: Proportion, after: Proportion, epsilon: number): number {
  const angleOf = (rate: number): number => Math.asin(Math.sqrt(rate));
  const [centre, reach] = [angleOf(rateOf(before)), 3 / Math.sqrt(before.total)];
  const [from, to] = [Math.max(angleOf(epsilon), centre - reach), Math.min(angleOf(1 - sharpening), centre + reach)];
  if (from >= to) return 0;
  const rateAt = (step: number): number => Math.sin(from + ((to - from) * step) / slices) ** 2;
  const edges = Array.from({ length: slices + 1 }, (_, step) => chanceBelow(rateAt(step), before));
  return sum(
    edges
      .slice(1)
      .map((edge, step) => (edge - (edges[step] ?? 0)) * (1 - chanceBelow(rateAt(step + 0.5) + sharpening, after))),
  );
}
