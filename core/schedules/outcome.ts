import type { Report } from '../analysis/report.ts';
import type { ExperimentStatus } from '../experiments/status.ts';
import { singleLine } from '../render/controls.ts';
import { withAlert } from './alerts.ts';
import { listOf } from './changes.ts';
import type { Alert, Night, Since } from './night.ts';

export interface Outcome {
  report: Pick<Report, 'summary' | 'ledger' | 'arms' | 'missing' | 'gate' | 'metric' | 'range' | 'level'>;
  cancelled: boolean;
  since: Since | null;
}

/** A night whose experiment has ended. Its state is the gravest of what went wrong, and its alert has all of it. */
export function concluded(night: Night, { report, cancelled, since }: Outcome, now: Date): Night {
  const { ledger, gate, metric, range, level } = report;
  const failure = cancelled ? 'Its experiment was cancelled.' : unscoredIn(report);
  const reasons: Alert['reasons'] = [];
  if (failure) reasons.push('failed');
  if (since?.arms.some(({ verdict }) => verdict === 'regressed')) reasons.push('regressed');
  if (gate?.passed === false) reasons.push('gate');

  const [gravest = 'passed'] = reasons;
  const state = gravest === 'gate' ? 'gated' : (gravest as Night['state']);
  const summary = summaryOf([
    failure ?? report.summary,
    ...(gate?.passed === false ? [`The gate failed: ${gate.reason}.`] : []),
    ...(since ? linesOf(since) : []),
  ]);
  const arms = report.arms.map(({ name, mean, interval }) => ({ name, mean, interval }));
  const measured = cancelled ? null : { metric, range, level, arms };
  const ended = { ...night, state, summary, ledger, gate, measured, since, endedAt: now.toISOString() };
  return reasons.length > 0 ? withAlert(ended, 'ended', reasons, summary) : ended;
}

export function refused(night: Night, cause: string, now: Date): Night {
  const summary = summaryOf([`Its experiment could not be submitted: ${cause}`]);
  return withAlert({ ...night, state: 'failed', summary, endedAt: now.toISOString() }, 'ended', ['failed'], summary);
}

/** An experiment that waits for a key would otherwise hold up every later night without a word. */
export function noticePause(night: Night, { pause, clock }: Pick<ExperimentStatus, 'pause' | 'clock'>): Night {
  if (pause?.by !== 'provider' && pause?.by !== 'trainer') return night;
  const broken = pause.by === 'trainer' ? 'the trainer' : 'the key or the quota';
  const summary = summaryOf([
    pause.reason ?? 'A provider refused.',
    `No later night starts until it ends. Mend ${broken}, then: proctor experiments resume ${night.experiment}`,
  ]);
  // The clock stands during a pause and runs between two, so it tells them apart.
  return withAlert(night, `paused-${clock.seconds}`, ['paused'], summary);
}

/**
 * One arm is enough: what has no score cannot be seen to regress, tonight or when the next night is compared with this
 * one. Runs that a cap or an early stop left out are no fault.
 */
function unscoredIn({ arms, missing }: Outcome['report']): string | null {
  const lacking = arms.filter(({ n, ledger }) => n === 0 || ledger.errored + ledger.partial > ledger.scored);
  if (lacking.length === 0) return null;
  const names = lacking.map(({ name }) => name);
  const cause = missing.find(({ arm, reason }) => reason && names.includes(arm))?.reason;
  const runs = lacking.some(({ n }) => n > 0) ? 'Under half of the runs' : 'No run';
  return `${runs} of ${listOf(names)} got a score${cause ? `: ${cause}` : '.'}`;
}

function linesOf({ experiment, arms, changes }: Since): string[] {
  const changed = changes.map(({ summary }) => `Changed: ${summary}.`);
  return [
    `Compared with ${experiment}:`,
    ...arms.map(({ summary }) => summary),
    ...(changed.length > 0 ? changed : ['Nothing that Proctor records has changed.']),
  ];
}

function summaryOf(lines: readonly string[]): string {
  return lines.map(singleLine).join('\n');
}
