import type { CheckRecord } from '../check.ts';
import type { CheckDefinition } from '../checks/check-definition.ts';
import { eventsOfType } from '../events.ts';
import type { Assignment } from '../harness/assignment.ts';
import { quote } from '../parse.ts';
import type { RunRecord } from '../run.ts';
import { isMeasured, recordFor } from '../score.ts';
import type { Access, TaskStep, Verifier } from './environment.ts';
import type { Task } from './task.ts';

/** Each step of a multi-step task is one wave, of one session, followed by one check. */
export function stepOf(task: Task, { wave }: Pick<Assignment, 'wave'>): TaskStep | undefined {
  return task.steps[wave - 1];
}

export function agentAccessOf(task: Task, assignment: Pick<Assignment, 'wave'>): Access {
  return (stepOf(task, assignment) ?? task).agent;
}

export function verifierOf(task: Pick<Task, 'verifier' | 'steps'>, step: string | undefined): Verifier {
  return (task.steps.find(({ name }) => name === step) ?? task).verifier;
}

/** Why no further step begins, or null while they may. */
export function haltOf({ task, events }: RunRecord): string | null {
  const [unready] = eventsOfType(events, 'step_failed');
  if (unready) return `step ${quote(unready.step)} could not start: ${unready.detail}`;
  for (const { check, rewards } of eventsOfType(events, 'check')) {
    if (!isMeasured(check.status)) continue;
    const name = quote(check.id);
    if (!rewards) return `step ${name} left no reward`;
    for (const [key, least] of Object.entries(task.steps.find((step) => step.name === check.id)?.minRewards ?? {})) {
      if (!((rewards[key] ?? Number.NEGATIVE_INFINITY) >= least)) return `step ${name} is below its min_reward`;
    }
  }
  return null;
}

/** The record of a step's check if the agent never got to that step. It stays in the denominator. */
export function unreachedStep(run: RunRecord, check: CheckDefinition): CheckRecord | null {
  const { task, status } = run;
  const began = status.sessions.some((session) => session.snapshots && stepOf(task, session)?.name === check.step);
  if (check.step === undefined || began) return null;
  const halt = haltOf(run);
  return halt
    ? recordFor(check, 'NOT_ATTEMPTED', halt)
    : recordFor(check, 'SKIPPED', status.error?.message ?? 'the step never began');
}
