import type { Session } from '../session.ts';
import type { Verdict } from './verdict.ts';

/** The turns until the next checkpoint. A verdict that could not be had leaves them as they were. */
export function intervalAfter(every: number, verdicts: readonly Verdict[]): number {
  return verdicts.reduce((interval, verdict) => {
    if (verdict === 'off_track') return Math.max(1, Math.floor(interval / 2));
    return verdict === 'on_track' ? Math.min(every, interval * 2) : interval;
  }, every);
}

/** The turn after which the session's next checkpoint comes. */
export function nextCheckpoint(
  every: number,
  {
    checkpoints,
    inheritedTurns,
  }: Pick<Session, 'inheritedTurns'> & { checkpoints: { turn: number; verdict: Verdict }[] },
): number {
  const verdicts = checkpoints.map(({ verdict }) => verdict);
  return (checkpoints.at(-1)?.turn ?? inheritedTurns) + intervalAfter(every, verdicts);
}
