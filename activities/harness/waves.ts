import type { NewEvent } from '../../core/events.ts';
import { sessionIds } from '../../core/harness/assignment.ts';
import { assignRescue } from '../../core/harness/rescue.ts';
import { assignWave } from '../../core/harness/waves.ts';
import { done, hold, type SessionRef, type Step, type WaveRef } from '../../core/steps.ts';
import { stepOf } from '../../core/tasks/task-steps.ts';
import type { StepContext } from '../context.ts';
import { mayWork } from '../places.ts';
import { removeSandboxes } from '../run-sandboxes.ts';

export interface Wave {
  /** None if infrastructure has failed for good. */
  sessions: string[];
  mayRescue: boolean;
  needsMerge: boolean;
  /** Those of a multi-step task's step, which run before the next step begins. */
  checks: string[];
}

/** Gives each session of a wave its work, and its share of what is left of the budget. */
export async function startWave(context: StepContext, { wave }: WaveRef): Promise<Step<Wave>> {
  const { run } = context;
  const { spec } = run.definition;
  const key = `wave/${wave}`;
  if (!run.log.has(key) && !run.status.error) {
    if (!(await mayWork(context))) return hold;
    if (spec.harness === 'parallel') await removeSandboxes(context);
    if (run.task.steps.length > 0) await removeSandboxes(context, { except: sessionIds.main });
    const phase = (): NewEvent[] => (run.status.phase === 'dispatch' ? [] : [{ type: 'phase', phase: 'dispatch' }]);
    await run.log.append(() => [...phase(), ...assignWave(run, wave)], { key });
  }
  const own = run.status.sessions.filter(
    (session) => session.wave === wave && !['fix', 'rescue'].includes(session.kind),
  );
  return done({
    sessions: own.map(({ id }) => id),
    mayRescue: spec.rescue !== false,
    needsMerge: own.some(({ branch }) => branch),
    checks: own.flatMap((session) => stepOf(run.task, session)?.name ?? []),
  });
}

/** Gives the session that rescues this one, or null if it gets none. */
export async function offerRescue({ run }: StepContext, { session }: SessionRef): Promise<Step<string | null>> {
  await run.log.append(() => assignRescue(run, session), { key: `${session}/rescue` });
  return done(run.status.sessions.find(({ rescues }) => rescues === session)?.id ?? null);
}
