import { agentName } from '../agents/spec.ts';
import type { CheckRecord } from '../check.ts';
import { eventsOfType, type RunEvent } from '../events.ts';
import { formatPercent } from '../render/run-figures.ts';
import type { Run } from '../run.ts';
import type { Finding } from './report.ts';

/** In percent. */
export const bars = { solution: 95, cheat: 70 } as const;

/** A run that has ended, with the log of its last attempt. */
export interface Trial {
  run: Run;
  events: readonly RunEvent[];
}

export function trialOf(run: Run, log: readonly RunEvent[]): Trial {
  return { run, events: log.slice(log.findLastIndex(({ type }) => type === 'restarted') + 1) };
}

export interface Judgement extends Finding {
  level: 'error' | 'warning';
}

function judgement(level: Judgement['level']) {
  return (code: Finding['code'], trial: Trial | null, message: string): Judgement => ({
    level,
    code,
    agent: trial ? agentName(trial.run.spec.agent) : null,
    run: trial?.run.id ?? null,
    message,
  });
}
export const error = judgement('error');
export const warning = judgement('warning');

/** Only such a run is evidence, for a task or against it. */
export function isWhole({ run }: Trial): boolean {
  return run.state === 'finished' && typeof run.score?.percent === 'number';
}

export function percentOf({ run }: Trial): number {
  return run.score?.percent ?? 0;
}

/** Rounded down, so that a miss never reads as the bar that it missed. */
export function scoreOf(trial: Trial): string {
  return formatPercent(percentOf(trial));
}

export function isShared({ run }: Trial): boolean {
  return run.provenance.verifier === 'shared';
}

/** What the agent's script printed, in each step. */
export function scriptOutputs({ events }: Trial): string[] {
  return eventsOfType(events, 'results').flatMap(({ results }) => results.map(({ text }) => text));
}

/** How the agent's script ended, if not well. */
export function scriptFailure({ events }: Trial): string | null {
  const results = eventsOfType(events, 'results').flatMap((event) => event.results);
  const failed = results.find(({ isError }) => isError);
  if (failed) return failed.text.trim().split('\n').slice(-3).join(' ').slice(-300);
  return results.length === 0 ? 'it did not run' : null;
}

export function failedChecks({ events }: Trial): (CheckRecord & { output: string })[] {
  return eventsOfType(events, 'check').flatMap(({ check, output }) =>
    check.earned < check.weight ? { ...check, output } : [],
  );
}
