import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Client } from '@temporalio/client';
import { historyToJSON } from '@temporalio/common/proto-utils';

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

/** These name the machine that made the recording, and a replay reads none of them. */
const local = new Set(['identity', 'stackTrace', 'stickyTaskQueue']);

/** Saves the histories of a workflow and of its children as they stand, each in `STEM.NAME.json`. */
export async function saveHistories(temporal: Client, workflowId: string, stem: string, name: string) {
  mkdirSync(dirname(stem), { recursive: true });
  for (const [index, history] of (await historiesOf(temporal, workflowId)).entries()) {
    const { events } = JSON.parse(historyToJSON(history), (key, value) => {
      if (value?.kind === 'TASK_QUEUE_KIND_STICKY') return { ...value, name: 'sticky' };
      return local.has(key) ? undefined : value;
    });
    const lines = events.map((event) => JSON.stringify(event)).join(',\n');
    const file = `${stem}.${name}${index > 0 ? `.${index + 1}` : ''}.json`;
    writeFileSync(file, `{"workflowId":${JSON.stringify(workflowId)},"history":{"events":[\n${lines}\n]}}\n`);
    for (const event of events) {
      const child = event.childWorkflowExecutionStartedEventAttributes?.workflowExecution.workflowId;
      // Of an experiment's runs, the last to start is the one that is kept.
      if (child) await saveHistories(temporal, child, stem, child.includes('/') ? child.split('/').at(-1) : 'run');
    }
  }
}
