import { CancellationScope, log } from '@temporalio/workflow';
import type { Score } from '../core/score.ts';
import { anywhere, on } from './activities.ts';
import type { Control } from './control.ts';

const impatient = { retry: { maximumAttempts: 2 }, scheduleToStartTimeout: '15s' } as const;

/** Removes the run's sandboxes and then writes its last event, so that a run which has ended has left nothing. */
export function conclude(
  control: Control,
  { worker, cancelled = false }: { worker?: string; cancelled?: boolean },
): Promise<Score | null> {
  const { ref } = control;
  return CancellationScope.nonCancellable(async () => {
    const { endRun } = on(worker ?? (await anywhere().findWorker(ref)), impatient);
    // A stuck engine or a dead worker must not cost the verdict. Workers remove the sandboxes of ended runs when they can.
    const score = await endRun({ ...ref, cancelled }).catch((error) => {
      log.warn('could not remove the sandboxes', { error });
      return anywhere().recordScore({ ...ref, cancelled });
    });
    await control.drain();
    return score;
  });
}
