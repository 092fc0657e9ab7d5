import type { Run } from '../run.ts';

const outcomes = ['resolved', 'unresolved', 'unapplied', 'empty', 'missing', 'errored', 'pending'] as const;
export type Outcome = (typeof outcomes)[number];

/** What became of one task's prediction. */
export interface Resolution {
  instanceId: string;
  outcome: Outcome;
  detail: string;
  run: string | null;
}

export interface Tally {
  total: number;
  resolved: number;
  outcomes: Record<Outcome, number>;
  items: Resolution[];
}

export function resolutionOf({
  id,
  task,
  state,
  error,
  stopReason,
  stopDetail,
  checks,
  score,
  endedAt,
}: Run): Resolution {
  const as = (outcome: Outcome, detail: string): Resolution => ({ instanceId: task.name, outcome, detail, run: id });
  if (!endedAt) return as('pending', `the run is ${state}`);
  const details = checks.filter(({ status }) => score?.passed || status !== 'PASS').map(({ detail }) => detail);
  if (typeof score?.passed !== 'boolean') {
    return as('errored', error?.message ?? (state === 'cancelled' ? 'the run was cancelled' : details.join('; ')));
  }
  // The starting state is graded all the same, and on a faulty task it may pass.
  if (stopReason !== 'done') return as('unapplied', stopDetail ?? '');
  return as(score.passed ? 'resolved' : 'unresolved', details.join('; '));
}

/** Every task stays in the total, whatever became of it. */
export function tallyOf(items: Resolution[]): Tally {
  const count = (wanted: Outcome): number => items.filter(({ outcome }) => outcome === wanted).length;
  const counts = Object.fromEntries(outcomes.map((outcome) => [outcome, count(outcome)])) as Tally['outcomes'];
  return { total: items.length, resolved: counts.resolved, outcomes: counts, items };
}
