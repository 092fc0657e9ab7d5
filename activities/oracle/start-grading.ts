import { inNeedsOrder } from '../../core/check-definition.ts';
import { done, type Step } from '../../core/steps.ts';
import type { StepContext } from '../context.ts';
import { removeSandboxes } from '../run-sandboxes.ts';

/** Ends every process of the agent's, and gives the ids of the checks in the order to run them. */
export async function startGrading(context: StepContext): Promise<Step<string[]>> {
  const { log, task } = context.run;
  if (!log.status.snapshots) return done([]);
  if (!log.has('oracle')) {
    await removeSandboxes(context);
    await log.append([{ type: 'phase', phase: 'oracle' }], { key: 'oracle' });
  }
  return done(inNeedsOrder(task.checks).map(({ id }) => id));
}
