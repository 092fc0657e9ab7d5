import { inNeedsOrder } from './checks/check-definition.ts';
import type { NewEvent, RunEvent } from './events.ts';
import { gradingSandbox, recordsOf } from './gradings.ts';
import { unassistedSnapshot } from './harness/rescue.ts';
import type { RunStatus } from './run-status.ts';
import { sandboxHistoryOf } from './sandbox-history.ts';
import { accountFor, type DeclaredCheck, isMeasured, recordFor, score, unmetNeed } from './score.ts';
import type { Task } from './tasks/task.ts';

/** The last event of a run that was not cancelled: every declared check accounted for, and the score. */
export function conclusionOf(
  task: Pick<Task, 'verifier' | 'steps'> & { checks: readonly (DeclaredCheck & { needs: string[] })[] },
  status: RunStatus,
  events: readonly RunEvent[],
): NewEvent<'ended'> {
  const { checks: declared } = task;
  const { error, snapshots } = status;
  const failure = events.findLast((event) => event.type === 'failed');
  const gradingBegan =
    sandboxHistoryOf(events, gradingSandbox(task)).generation > 0 ||
    events.some(({ type }) => type === 'stack_starting' || type === 'stack');
  const records = [...status.checks];
  for (const check of inNeedsOrder(declared)) {
    if (!failure || records.some(({ id }) => id === check.id)) continue;
    const unmet = unmetNeed(check, records);
    const unreached = recordFor(check, gradingBegan ? 'INFRA' : 'SKIPPED', failure.error.message);
    records.push(unmet && isMeasured(unmet.status) ? unmet : unreached);
  }
  const checks = accountFor(declared, records);

  const cutShort = error !== null && status.stop === null;
  const state = cutShort || !checks.some((check) => isMeasured(check.status)) ? 'errored' : 'finished';
  if (!snapshots) return { type: 'ended', state, checks, score: null };

  const before = task.verifier.mode === 'fresh' ? unassistedSnapshot(status) : null;
  const unaided = before === null ? [] : before === snapshots.last ? checks : recordsOf(events, before);
  const unassisted = unaided.length === declared.length ? score(unaided).percent : null;
  return { type: 'ended', state, checks, score: { ...score(checks, { cutShort }), unassisted } };
}
