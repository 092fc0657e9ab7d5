import { anywhere, on } from './activities.ts';
import type { Control } from './control.ts';
import { recordingFailure } from './failure.ts';

/** Readies the task's images and its setup. */
export function prepare(worker: string, { ref, steps }: Control): Promise<void> {
  return recordingFailure(ref, 'sandbox', async () => {
    await steps.untilDone(() => on(worker).prepare(ref));
  });
}

/** For a run that has lost state which no snapshot holds. */
export async function beginAgain(control: Control): Promise<never> {
  await anywhere().restart(control.ref);
  return control.startOver();
}
