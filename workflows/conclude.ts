import { CancellationScope, log } from '@temporalio/workflow';
import type { Score } from '../core/score.ts';
import { anywhere, on } from './activities.ts';
import type { Control } from './control.ts';

/** Removes the run's sandboxes and then writes its last event, so that a run which has ended has left nothing. */
export function conclude(
  control: Control,
  { worker, cancelled = false }: { worker?: string; cancelled?: boolean },
): Promise<Score | null> {
  const { ref } = control;
  return CancellationScope.nonCancellable(async () => {
    const { cleanUp } = on(worker ?? (await anywhere().findWorker(ref)), { retry: { maximumAttempts: 2 } });
    // A stuck engine must not cost the verdict. The worker removes the sandboxes of ended runs when it can.
    await cleanUp(ref).catch((error) => log.warn('could not remove the sandboxes', { error }));
    const score = await anywhere().recordScore({ ...ref, cancelled });
    await control.drain();
    return score;
  });
}
