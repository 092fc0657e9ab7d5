import { continueAsNew, sleep, workflowInfo } from '@temporalio/workflow';
import type { ScheduleRef } from '../core/steps.ts';
import { anywhere } from './activities.ts';

const historyEvents = 300;

/**
 * One firing of a schedule. It stays open until its experiment has ended and its alerts are sent, which is how Temporal
 * knows to skip a firing. All of its state is in Postgres, so it can continue as new, or start over, at any point.
 */
export async function night(ref: ScheduleRef): Promise<void> {
  const { submitNight, reviewNight, sendAlerts } = anywhere();
  const nightId = workflowInfo().workflowId;

  await submitNight({ ...ref, nightId });
  while (workflowInfo().historyLength < historyEvents) {
    const { restSeconds, hasAlerts } = await reviewNight({ nightId });
    const retrySeconds = hasAlerts ? await sendAlerts({ nightId }) : null;
    const seconds = retrySeconds ?? restSeconds;
    if (seconds === null) return;
    await sleep(seconds * 1000);
  }
  return continueAsNew(ref);
}
