import { shareOf } from '../budget.ts';
import type { NewEvent } from '../events.ts';
import { limits } from '../limits.ts';
import type { RunRecord } from '../run.ts';
import { isPlanned } from '../run-spec.ts';
import { sessionOf } from '../session.ts';
import { attemptsAtPlan, submittedPlan } from '../stopping.ts';
import { haltOf, stepOf } from '../tasks/task-steps.ts';
import { type Assignment, sessionIds } from './assignment.ts';
import { fixBrief, integrationBrief, plannerBrief, subtaskBrief, troublesOf } from './briefs.ts';
import { type Plan, wavesOf } from './plan.ts';

type Assigned = NewEvent<'session_assigned'>;

/** The planner cannot know how many sessions will follow, so it is treated as one of four. */
const plannerShare = 4;

/** Null when the run needs no planner. */
export function assignPlanner(run: RunRecord): Assigned | null {
  const { spec, parent } = run.definition;
  if (spec.plan?.source !== 'agent' || parent?.kind === 'regrade') return null;
  const share = shareOf(spec.budget, run.status.spent, plannerShare);
  const leastTurns = Math.min(attemptsAtPlan, spec.budget.turns ?? attemptsAtPlan);
  const turns = Math.min(Math.max(share.turns ?? limits.plannerTurns, leastTurns), limits.plannerTurns);
  const instruction = plannerBrief(run, spec.plan, { ...share, turns });
  return assign(run, sessionIds.plan, instruction, { kind: 'plan', wave: 0, budget: { ...share, turns } });
}

/** Null for a monolithic run, and when the planner gave no valid plan. */
export function planOf({ definition: { spec }, task, events, status }: RunRecord): Plan | null {
  if (!spec.plan) return null;
  const { source } = spec.plan;
  const hadPlanner = status.sessions.some(({ kind }) => kind === 'plan');
  const subtasks = source === 'reference' ? task.plan : hadPlanner && submittedPlan(sessionOf(events, sessionIds.plan));
  if (!subtasks) return null;
  return { source, subtasks, waves: wavesOf(subtasks, spec.harness === 'parallel' ? limits.waveSessions : 1) };
}

/**
 * The plan's waves, and a last one of a single session that sees the whole task. A monolithic run has only that,
 * or one for each step of its task.
 */
export function waveCount({ definition: { spec, parent }, task, status: { plan } }: RunRecord): number {
  if (parent?.kind === 'regrade') return 0;
  if (!isPlanned(spec)) return task.steps.length || 1;
  return plan ? plan.waves.length + 1 : 0;
}

export function assignWave(run: RunRecord, wave: number): Assigned[] {
  const { spec } = run.definition;
  const { plan, spent } = run.status;
  const share = (index: number): Assignment['budget'] => shareOf(spec.budget, spent, sessionsFrom(plan, wave), index);
  const step = stepOf(run.task, { wave });
  if (step) {
    const budget = step.seconds === null ? {} : { seconds: step.seconds };
    return haltOf(run) ? [] : [assign(run, sessionIds.step(wave), step.instruction, { kind: 'step', wave, budget })];
  }
  if (!plan) return [assign(run, sessionIds.main, run.task.instruction, { kind: 'main', wave, budget: share(0) })];

  const ids = plan.waves[wave - 1];
  if (!ids) {
    const instruction = integrationBrief(run, plan);
    return [assign(run, sessionIds.integration, instruction, { kind: 'integration', wave, budget: share(0) })];
  }
  return plan.subtasks
    .filter(({ id }) => ids.includes(id))
    .map((subtask, index) =>
      assign(run, sessionIds.subtask(subtask.id), subtaskBrief(run, subtask), {
        kind: 'subtask',
        subtask: subtask.id,
        wave,
        branch: spec.harness === 'parallel',
        budget: share(index),
      }),
    );
}

/** Null when the wave merged cleanly and passed its smoke command. */
export function assignFix(run: RunRecord, wave: number): Assigned | null {
  const { definition, status } = run;
  if (!status.plan || troublesOf(run, wave).length === 0) return null;
  const budget = shareOf(definition.spec.budget, status.spent, 1 + sessionsFrom(status.plan, wave + 1));
  const instruction = fixBrief(run, status.plan, wave);
  return assign(run, sessionIds.fix(wave), instruction, { kind: 'fix', wave, budget });
}

/** The smoke command counts as a session, and so does the fix that it may call for, so a hang leaves them all time. */
export function smokeSeconds({ definition, status }: RunRecord, wave: number): number {
  const { seconds } = shareOf(definition.spec.budget, status.spent, 2 + sessionsFrom(status.plan, wave + 1));
  return Math.min(seconds ?? limits.smokeSeconds, limits.smokeSeconds);
}

function sessionsFrom(plan: Plan | null, wave: number): number {
  return (plan?.waves.slice(wave - 1).flat().length ?? 0) + 1;
}

/** Sessions that follow each other share a sandbox, so that they keep what a monolithic run would. */
function assign(
  { definition: { spec }, status }: RunRecord,
  session: string,
  instruction: string,
  assignment: Pick<Assignment, 'kind' | 'wave' | 'budget'> & Partial<Assignment>,
): Assigned {
  return {
    type: 'session_assigned',
    session,
    subtask: null,
    rescues: null,
    sandbox: spec.harness === 'parallel' ? session : sessionIds.main,
    branch: false,
    ...assignment,
    budget: { turns: limits.sessionTurns, ...assignment.budget },
    from: status.snapshots?.last ?? null,
    instruction,
  };
}
