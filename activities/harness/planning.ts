import type { NewEvent } from '../../core/events.ts';
import { assignPlanner, planOf, waveCount } from '../../core/harness/waves.ts';
import type { StepContext } from '../context.ts';

/** Gives the planner's session. With no planning to do, it adopts the plan at once. */
export async function startPlanning(context: StepContext): Promise<{ planner: string } | { waves: number }> {
  const { run } = context;
  const planner = run.log.has('plan') || run.status.error ? null : assignPlanner(run);
  if (!planner) return { waves: await adoptPlan(context) };
  await run.log.append([planner], { key: 'planner' });
  return { planner: planner.session };
}

/** Fixes the run's plan, and gives the number of waves to dispatch. */
export async function adoptPlan({ run }: StepContext): Promise<number> {
  await run.log.append((): NewEvent[] => [{ type: 'planned', plan: planOf(run) }], { key: 'plan' });
  return run.log.has('oracle') ? 0 : waveCount(run);
}
