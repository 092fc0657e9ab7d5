import { workflowInfo } from '@temporalio/workflow';
import { on } from './activities.ts';
import type { Control } from './control.ts';
import { recordingFailure } from './failure.ts';

/** Only a regrade of many snapshots gets here. */
const historyEvents = 2000;

/** Grades the run's last snapshot, and then any earlier one that is wanted. */
export function runOracle(worker: string, control: Control): Promise<void> {
  const { ref, steps } = control;
  return recordingFailure(ref, 'oracle', async () => {
    for (;;) {
      const { snapshot, checks, isLast } = await steps.untilDone(() => on(worker).startGrading(ref));
      for (const check of checks) {
        const summary = snapshot ? `${check}, on snapshot ${snapshot.slice(0, 12)}` : check;
        await steps.untilDone(() => on(worker, { summary }).runCheck({ ...ref, snapshot, check }));
      }
      if (isLast) return;
      if (workflowInfo().historyLength > historyEvents) await control.startOver();
    }
  });
}
