import { CancellationScope } from '@temporalio/workflow';
import type { Score } from '../core/score.ts';
import type { RunInput } from '../core/steps.ts';
import { anywhere } from './activities.ts';
import { conclude } from './conclude.ts';
import { Control } from './control.ts';
import { dispatch } from './dispatch.ts';
import { isRestart } from './failure.ts';
import { runOracle } from './oracle.ts';
import { makePlan } from './plan.ts';
import { beginAgain, prepare } from './prepare.ts';

/** One run, whose id is this workflow's. Every step first looks in the run's log, so it can start over at any point. */
export async function run({ cancelled, ...ref }: RunInput): Promise<Score | null> {
  const control = new Control(ref);
  if (cancelled) return conclude(control, { cancelled });
  try {
    return await control.untilMoved(async () => {
      const worker = await control.steps.untilDone(() => anywhere().admit(ref));
      await prepare(worker, control);
      const waves = await makePlan(worker, control);
      await dispatch(waves, worker, control); // sessions, with judge checkpoints and rescue
      await runOracle(worker, control);
      return conclude(control, { worker });
    });
  } catch (error) {
    if (CancellationScope.current().consideredCancelled) await conclude(control, { cancelled: true });
    else if (control.hasMoved) return control.startOver();
    else if (isRestart(error)) return beginAgain(control);
    throw error;
  }
}
