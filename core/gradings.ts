import type { CheckRecord } from './check.ts';
import { eventsOfType, type RunEvent } from './events.ts';
import { unassistedSnapshot } from './harness/rescue.ts';
import type { RunRecord } from './run.ts';

/** The snapshots that the oracle grades after the run's last: the one before a rescue, or those of a regrade. */
export function earlierSnapshots({ events, status }: RunRecord): string[] {
  const wanted = [unassistedSnapshot(status), ...eventsOfType(events, 'regrading').flatMap(({ others }) => others)];
  return [...new Set(wanted)].flatMap((snapshot) => (snapshot && snapshot !== status.snapshots?.last ? snapshot : []));
}

/** The verdicts so far on an earlier snapshot, or without one, on the last. */
export function recordsOf(events: readonly RunEvent[], snapshot?: string): CheckRecord[] {
  const verdicts = snapshot
    ? eventsOfType(events, 'snapshot_check').filter((verdict) => verdict.snapshot === snapshot)
    : eventsOfType(events, 'check');
  return verdicts.map(({ check }) => check);
}

/** Each snapshot is graded in a fresh sandbox of its own. */
export function gradingSandbox(snapshot?: string): string {
  return snapshot ? `grading-${snapshot.slice(0, 12)}` : 'grading';
}
