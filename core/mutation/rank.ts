import type { Rank } from '../checks/mutation.ts';
import { wholePathMatcher } from '../matching/paths.ts';
import type { Mutant } from './judge-mutants.ts';

/** Those within reach of an anchor, the nearest first, and then the others of the files that `otherwise` names. */
export function ranked<Item extends { mutant: Mutant }>(
  items: readonly Item[],
  { within, otherwise = [] }: Rank,
): Item[] {
  const isNamed = wholePathMatcher(otherwise);
  const distanceOf = ({ mutant }: Item): number => mutant.distance ?? 0;
  return items
    .filter((item) => distanceOf(item) <= within || isNamed(item.mutant.path))
    .sort((a, b) => distanceOf(a) - distanceOf(b));
}
