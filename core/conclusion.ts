import type { NewEvent, RunEvent } from './events.ts';
import type { RunStatus } from './run-status.ts';
import { accountFor, type DeclaredCheck, isMeasured, recordFor, score } from './score.ts';
import { sandboxHistoryOf } from './session.ts';

/** The last event of a run that was not cancelled: every declared check accounted for, and the score. */
export function conclusionOf(
  declared: readonly DeclaredCheck[],
  status: RunStatus,
  events: readonly RunEvent[],
): NewEvent<'ended'> {
  const { error, snapshots } = status;
  const failure = events.findLast((event) => event.type === 'failed');
  const gradingBegan = sandboxHistoryOf(events, null).generation > 0;
  const unreached = failure
    ? declared.map((check) => recordFor(check, gradingBegan ? 'INFRA' : 'SKIPPED', failure.error.message))
    : [];
  const checks = accountFor(declared, [...status.checks, ...unreached]);

  const cutShort = error !== null && status.stop === null;
  const state = cutShort || !checks.some((check) => isMeasured(check.status)) ? 'errored' : 'finished';
  return { type: 'ended', state, checks, score: snapshots ? score(checks, { cutShort }) : null };
}
