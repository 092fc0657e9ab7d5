import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { decodeTimeoutType, TimeoutType } from '@temporalio/common';
import { readServiceFile } from '../infra/service-file.ts';

export interface HeartbeatTimeouts {
  histories: number;
  inHistories: number;
  inLog: number;
}

/** Looks through every history of the service that is running on `home`, and through its log. */
export async function countHeartbeatTimeouts(home: string): Promise<HeartbeatTimeouts> {
  const file = readServiceFile(home);
  if (!file) throw new Error(`no service is running on ${home}`);
  const log = await readFile(join(home, 'service.log'), 'utf8');
  const counts = { histories: 0, inHistories: 0, inLog: log.match(/^.*heartbeat.*$/gim)?.length ?? 0 };
  const connection = await Connection.connect({ address: file.temporalAddress });
  try {
    const { workflow } = new Client({ connection });
    for await (const { workflowId, runId } of workflow.list()) {
      const history = await workflow.getHandle(workflowId, runId).fetchHistory();
      counts.histories += 1;
      for (const event of history.events ?? []) {
        // An attempt that is made again has no event of its own. The last attempt's start carries its failure.
        const failure =
          event.activityTaskStartedEventAttributes?.lastFailure ?? event.activityTaskTimedOutEventAttributes?.failure;
        if (decodeTimeoutType(failure?.timeoutFailureInfo?.timeoutType) === TimeoutType.HEARTBEAT)
          counts.inHistories += 1;
      }
    }
    return counts;
  } finally {
    await connection.close();
  }
}
