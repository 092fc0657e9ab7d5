import { on } from './activities.ts';
import type { Control } from './control.ts';
import { recordingFailure } from './failure.ts';

export function runOracle(worker: string, { ref, steps }: Control): Promise<void> {
  const { startGrading, runCheck } = on(worker);
  return recordingFailure(ref, 'oracle', async () => {
    for (const check of await steps.untilDone(() => startGrading(ref))) {
      await steps.untilDone(() => runCheck({ ...ref, check }));
    }
  });
}
