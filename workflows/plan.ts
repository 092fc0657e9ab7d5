import { anywhere } from './activities.ts';
import type { Control } from './control.ts';
import { runSession } from './run-session.ts';

/** Runs the planner, if the harness has one, and gives the number of waves that the plan needs. */
export async function makePlan(worker: string, control: Control): Promise<number> {
  const start = await anywhere().startPlanning(control.ref);
  if ('waves' in start) return start.waves;
  await runSession(start.planner, worker, control);
  return anywhere().adoptPlan(control.ref);
}
