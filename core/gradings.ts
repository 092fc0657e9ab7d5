import type { CheckRecord } from './check.ts';
import { mainService } from './compose/harbor.ts';
import { type EventOf, eventsOfType, type RunEvent } from './events.ts';
import { sessionIds } from './harness/assignment.ts';
import { unassistedSnapshot } from './harness/rescue.ts';
import type { RunRecord } from './run.ts';
import type { RunStatus } from './run-status.ts';
import { latestOf } from './session-status.ts';
import type { Artifact, Verifier } from './tasks/environment.ts';
import type { Task } from './tasks/task.ts';
import { verifierOf } from './tasks/task-steps.ts';

/** What is being graded. With neither field, it is the run's last snapshot. */
export interface Graded {
  snapshot?: string | undefined;
  step?: string | undefined;
}

/** The snapshots that the oracle grades after the run's last: the one before a rescue, a study's start, or those of a regrade. */
export function earlierSnapshots({ definition, task, events, status }: RunRecord): string[] {
  const unassisted = task.verifier.mode === 'fresh' && unassistedSnapshot(status);
  const start = task.verifier.mode === 'fresh' && definition.measures?.includes('start') && status.snapshots?.first;
  const wanted = [unassisted, start, ...eventsOfType(events, 'regrading').flatMap(({ others }) => others)];
  return [...new Set(wanted)].flatMap((snapshot) => (snapshot && snapshot !== status.snapshots?.last ? snapshot : []));
}

/** Where the planner left the workspace, if the run, or the one that it grades again, had a planner that gave a plan. */
export function plannedSnapshot({ events, status }: Pick<RunRecord, 'events' | 'status'>): string | null {
  const own = status.plan ? latestOf(status.sessions, sessionIds.plan)?.snapshots?.last : undefined;
  return own ?? eventsOfType(events, 'regrading')[0]?.planned ?? null;
}

/** The verdicts so far on an earlier snapshot, or without one, on the last. */
export function recordsOf(events: readonly RunEvent[], snapshot?: string): CheckRecord[] {
  const verdicts = snapshot
    ? eventsOfType(events, 'snapshot_check').filter((verdict) => verdict.snapshot === snapshot)
    : eventsOfType(events, 'check');
  return verdicts.map(({ check }) => check);
}

/** The verdicts on the starting state, of a run that measures it. Work that changed nothing has those for its own. */
export function startVerdicts({ events, status: { snapshots } }: RunRecord): EventOf<'check' | 'snapshot_check'>[] {
  if (snapshots?.first === snapshots?.last) return eventsOfType(events, 'check');
  return eventsOfType(events, 'snapshot_check').filter(({ snapshot }) => snapshot === snapshots?.first);
}

/** Each snapshot and step is graded in a sandbox of its own, unless the verifier shares the agent's. */
export function gradingSandbox(task: Pick<Task, 'verifier' | 'steps'>, { snapshot, step }: Graded = {}): string {
  if (verifierOf(task, step).mode === 'shared') return sessionIds.main;
  if (step !== undefined) return `grading-step-${task.steps.findIndex(({ name }) => name === step) + 1}`;
  return snapshot ? `grading-${snapshot.slice(0, 12)}` : 'grading';
}

/** Artifacts come from the agent's last sandbox, or from one that is restored to an earlier snapshot. */
export function collectingSandbox({ sessions }: RunStatus, { snapshot }: Graded): string {
  if (snapshot) return `collecting-${snapshot.slice(0, 12)}`;
  return sessions.findLast(({ branch }) => !branch)?.sandbox ?? sessionIds.main;
}

export function collectsArtifacts(verifier: Verifier): boolean {
  return artifactsOf(verifier).length > 0 || verifier.collect.length > 0;
}

/** A separate verifier gets /logs/artifacts without asking. */
export function artifactsOf({ mode, artifacts }: Verifier): Artifact[] {
  const usual = { source: '/logs/artifacts', destination: null, exclude: [], service: mainService };
  return mode === 'separate' && !artifacts.some(({ source }) => source === usual.source)
    ? [...artifacts, usual]
    : artifacts;
}
