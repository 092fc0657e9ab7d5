import type { Client } from '@temporalio/client';

/** Every history of a workflow, oldest first, by following each continue-as-new. */
export async function historiesOf(temporal: Client, workflowId: string) {
  const { raw } = await temporal.workflow.getHandle(workflowId).describe();
  const histories = [];
  for (let next = raw.workflowExecutionInfo.firstRunId; next; ) {
    const history = await temporal.workflow.getHandle(workflowId, next).fetchHistory();
    histories.push(history);
    next = history.events.at(-1).workflowExecutionContinuedAsNewEventAttributes?.newExecutionRunId;
  }
  return histories;
}

export const sessionHistories = (temporal: Client, runId: string) => historiesOf(temporal, `${runId}/main`);
