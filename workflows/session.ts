import { continueAsNew, workflowInfo } from '@temporalio/workflow';
import type { Progress, SessionRef, Step } from '../core/steps.ts';
import { on } from './activities.ts';
import { Steps } from './steps.ts';

export interface SessionInput extends SessionRef {
  worker: string;
  /** Set when the session continues as new. */
  turn?: number | 'external';
}

/** About 45 turns. A short history is what lets a restarted worker replay it in a moment. */
const historyEvents = 300;

/** An agent's turns, until it stops or a budget does. All of its state is in the run's log. */
export async function session(input: SessionInput): Promise<void> {
  const { runId, session: id, worker } = input;
  const ref = { runId, session: id };
  const steps = new Steps();

  const repeat = <Value>(turn: SessionInput['turn'], step: () => Promise<Step<Value>>): Promise<Value> =>
    steps.untilDone(() => {
      const { historyLength, continueAsNewSuggested } = workflowInfo();
      const isLong = historyLength > historyEvents || continueAsNewSuggested;
      return isLong ? continueAsNew<typeof session>({ ...input, turn }) : step();
    });
  const run = (step: 'takeTurn' | 'compactContext' | 'judgeProgress', turn: number): Promise<Progress> =>
    repeat(turn, () => on(worker, { summary: `turn ${turn}` })[step]({ ...ref, turn }));

  const first = input.turn ?? (await steps.untilDone(() => on(worker).startSession(ref)));
  if (first === 'external') {
    await repeat(first, () => on(worker).superviseAgent(ref));
    return;
  }
  for (let turn = first; ; ) {
    const next = await run('takeTurn', turn);
    if (next === 'ended') return;
    if (next === 'compact') await run('compactContext', turn);
    if (next === 'judge') await run('judgeProgress', turn);
    if (next !== 'compact') turn += 1;
  }
}
