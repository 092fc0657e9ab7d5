import { quote } from '../parse.ts';
import type { Pause } from './status.ts';
import type { Tally } from './tally.ts';

const erroredRuns = 10;

/**
 * For when a provider has ended one more of an arm's runs. If it ends them all, as for a model's misspelt name, the other
 * arms' money would buy no answer. It pauses only at the one count, so that an operator who resumes is obeyed.
 */
export function pauseForBrokenArm(tallies: readonly Tally[], arm: string, error: string): Pause | null {
  const countOf = (standing: Tally['standing']): number =>
    tallies.find((tally) => tally.arm === arm && tally.standing === standing)?.count ?? 0;
  if (countOf('errored') !== erroredRuns || countOf('scored') > 0) return null;
  return { by: 'provider', reason: `${erroredRuns} runs of arm ${quote(arm)} errored, and none was scored: ${error}` };
}
