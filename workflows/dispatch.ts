import { startChild } from '@temporalio/workflow';
import { workflowTaskTimeout } from '../core/steps.ts';
import type { Control } from './control.ts';
import { recordingFailure } from './failure.ts';
import { session } from './session.ts';

/** Gives each subtask its session. If infrastructure fails for good, the work so far is still graded. */
export function dispatch(plan: string[], worker: string, control: Control): Promise<void> {
  const { runId } = control.ref;
  return recordingFailure(control.ref, 'sandbox', async () => {
    for (const subtask of plan) {
      await control.supervise(
        startChild(session, {
          workflowId: `${runId}/${subtask}`,
          args: [{ runId, session: subtask, worker }],
          workflowTaskTimeout,
          cancellationType: 'WAIT_CANCELLATION_COMPLETED',
        }),
      );
    }
  });
}
