import { on } from './activities.ts';
import type { Control } from './control.ts';
import { recordingFailure } from './failure.ts';
import { runSession } from './run-session.ts';

/** Runs the waves in order. If infrastructure fails for good, the work so far is still graded. */
export function dispatch(waves: number, worker: string, control: Control): Promise<void> {
  return recordingFailure(control.ref, 'sandbox', async () => {
    for (let wave = 1; wave <= waves; wave += 1) await runWave(wave, worker, control);
  });
}

async function runWave(wave: number, worker: string, control: Control): Promise<void> {
  const { steps } = control;
  const ref = { ...control.ref, wave };
  const { startWave, mergeWave, checkMerge } = on(worker, { summary: `wave ${wave}` });
  const { sessions, mayRescue, needsMerge, checks } = await steps.untilDone(() => startWave(ref));

  const work = async (session: string): Promise<void> => {
    await runSession(session, worker, control);
    const { offerRescue } = on(worker, { summary: session });
    const rescue = mayRescue && (await steps.untilDone(() => offerRescue({ ...control.ref, session })));
    if (rescue) await runSession(rescue, worker, control);
  };
  // A cancellation must wait for every session, or one could make a sandbox after the clean-up.
  for (const result of await Promise.allSettled(sessions.map(work)))
    if (result.status === 'rejected') throw result.reason;
  for (const check of checks)
    await steps.untilDone(() => on(worker, { summary: check }).runCheck({ ...control.ref, check }));
  if (!needsMerge) return;

  await steps.untilDone(() => mergeWave(ref));
  const fix = await steps.untilDone(() => checkMerge(ref));
  if (fix) await work(fix);
}
