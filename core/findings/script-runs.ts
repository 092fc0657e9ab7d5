import { type ClaimOutcome, claimOutcomes } from './claim.ts';

/** How one run of a finding's script ended. Only the first two say anything about the defect. */
export type ScriptRun = 'holds' | 'gone' | 'timeout' | 'killed' | 'cannot-start';

/** A shell exits with 126 or 127 for what it cannot start, and with 128 plus the number of a signal. */
export function scriptRunOf({ ended, exitCode }: { ended: string; exitCode: number | null }): ScriptRun {
  if (ended === 'timeout') return 'timeout';
  if (exitCode === null || (exitCode > 128 && exitCode <= 192)) return 'killed';
  if (exitCode === 126 || exitCode === 127) return 'cannot-start';
  return exitCode === 0 ? 'holds' : 'gone';
}

export function isFault(run: ScriptRun): run is Exclude<ScriptRun, 'holds' | 'gone'> {
  return run !== 'holds' && run !== 'gone';
}

/** What repeated runs on one version show. The defect is there if that is `held`, and absent if it is `false`. */
export function outcomeOf(runs: readonly ScriptRun[]): ClaimOutcome {
  const fault = runs.find(isFault);
  if (fault) return fault;
  if (runs.length === 0) return 'untried';
  return !runs.includes('gone') ? 'held' : runs.includes('holds') ? 'flaky' : 'false';
}

export function describeRuns(runs: readonly ScriptRun[]): string {
  return claimOutcomes[outcomeOf(runs)];
}
