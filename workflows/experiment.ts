import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import {
  CancellationScope,
  condition,
  continueAsNew,
  defineSignal,
  getExternalWorkflowHandle,
  setHandler,
  startChild,
  workflowInfo,
} from '@temporalio/workflow';
import type { Command } from '../core/experiments/status.ts';
import { type ExperimentRef, type Orders, workflowTaskTimeout } from '../core/steps.ts';
import { anywhere } from './activities.ts';
import { run } from './run.ts';
import { align, wake } from './steps.ts';

const historyEvents = 500;

/**
 * Slides a window over an experiment's runs. All of its state is in Postgres, so it can continue as new, or start over,
 * at any point.
 */
export function experiment(ref: ExperimentRef): Promise<void> {
  const inbox: Command[] = [];
  let wakes = 0;
  setHandler(wake, () => void wakes++);
  setHandler(defineSignal('pause'), () => void inbox.push({ name: 'pause', pause: { by: 'operator', reason: null } }));
  setHandler(defineSignal('resume'), () => void inbox.push({ name: 'resume' }));
  // A cancellation is one more command, since the runs must be cancelled and booked before this may end.
  CancellationScope.current().cancelRequested.catch(() => inbox.push({ name: 'cancel' }));

  return CancellationScope.nonCancellable(async () => {
    for (;;) {
      const seen = wakes;
      const hasNews = (): boolean => wakes > seen || inbox.length > 0;
      for (const command of inbox.splice(0)) await anywhere().commandExperiment({ ...ref, command });
      const orders = await anywhere().advanceExperiment(ref);
      if (!orders && !hasNews()) return;
      if (orders) await carryOut(orders).then(() => condition(hasNews, orders.restSeconds * 1000));
      if (workflowInfo().historyLength > historyEvents && inbox.length === 0) return continueAsNew(ref);
    }
  });
}

async function carryOut({ start, align: unaligned, cancel, train }: Orders): Promise<void> {
  await Promise.all(start.map(startRun));
  // A run that has just ended cannot be reached. One that should have been is in the next orders too.
  await Promise.allSettled([
    ...unaligned.map((runId) => getExternalWorkflowHandle(runId).signal(align)),
    ...cancel.map((runId) => getExternalWorkflowHandle(runId).cancel()),
  ]);
  await Promise.all(train.map((training) => anywhere().askTrainer(training)));
}

/** The run outlives this execution, which may continue as new long before it ends. */
async function startRun(runId: string): Promise<void> {
  try {
    await startChild(run, {
      workflowId: runId,
      args: [{ runId }],
      workflowTaskTimeout,
      workflowIdReusePolicy: 'REJECT_DUPLICATE',
      parentClosePolicy: 'ABANDON',
      cancellationType: 'ABANDON',
    });
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
  }
}
