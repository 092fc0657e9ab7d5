import { type ActivityInterfaceFor, type ActivityOptions, proxyActivities } from '@temporalio/workflow';
import type { Activities } from '../activities/index.ts';
import { workerQueue } from '../core/steps.ts';

/**
 * These retries are for a worker that died or a database that is away, and cost the run nothing. Faults are counted
 * in the run's log instead, so that no number of restarts can use up their attempts.
 */
const options: ActivityOptions = {
  // The heartbeat finds a dead worker. Real deadlines are kept by the worker, on a clock that stops when it does.
  heartbeatTimeout: '4s',
  startToCloseTimeout: '30 days',
  retry: { initialInterval: '100ms', maximumInterval: '2s', maximumAttempts: 10_000 },
  cancellationType: 'WAIT_CANCELLATION_COMPLETED',
};

export function anywhere(overrides: ActivityOptions = {}): ActivityInterfaceFor<Activities> {
  return proxyActivities<Activities>({ ...options, ...overrides });
}

/** For what touches a run's sandboxes, which live on one worker. */
export function on(worker: string, overrides: ActivityOptions = {}): ActivityInterfaceFor<Activities> {
  return anywhere({ ...overrides, taskQueue: workerQueue(worker) });
}
