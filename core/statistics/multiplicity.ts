export interface Corrected {
  p: number;
  rejected: boolean;
  /** The error rate of the step that settled this comparison. An interval at this rate agrees with `rejected`. */
  alpha: number;
}

/** Holm's step-down correction, in the order given. */
export function holm(pValues: readonly number[], alpha: number): Corrected[] {
  const corrected: Corrected[] = [];
  let [largest, open] = [0, pValues.length];
  for (const [rank, [index, p]] of [...pValues.entries()].sort(([, a], [, b]) => a - b).entries()) {
    largest = Math.min(1, Math.max(largest, p * (pValues.length - rank)));
    const rejected = largest <= alpha;
    corrected[index] = { p: largest, rejected, alpha: alpha / open };
    if (rejected) open--;
  }
  return corrected;
}

/**
 * What the error rate is divided by at a look. The first cannot know that others will follow, so it has the whole
 * rate. The rest get 1/2, 1/6, 1/12 and so on, which add up to the same again however many there are.
 */
export function lookPenalty(look: number): number {
  return Math.max(1, look * (look - 1));
}
