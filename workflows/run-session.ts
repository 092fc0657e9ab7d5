import { startChild } from '@temporalio/workflow';
import { workflowTaskTimeout } from '../core/steps.ts';
import type { Control } from './control.ts';
import { recordingFailure } from './failure.ts';
import { session } from './session.ts';

/** Runs a session as a child workflow. If it fails for good, the log says so, and that ends the others too. */
export function runSession(id: string, worker: string, control: Control): Promise<void> {
  const { runId } = control.ref;
  return recordingFailure(control.ref, 'sandbox', () =>
    control.supervise(
      startChild(session, {
        workflowId: `${runId}/${id}`,
        args: [{ runId, session: id, worker }],
        staticSummary: id,
        workflowTaskTimeout,
        cancellationType: 'WAIT_CANCELLATION_COMPLETED',
      }),
    ),
  );
}
