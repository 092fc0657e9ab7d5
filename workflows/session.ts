import { continueAsNew, workflowInfo } from '@temporalio/workflow';
import type { Progress, SessionRef } from '../core/steps.ts';
import { on } from './activities.ts';
import { Steps } from './steps.ts';

export interface SessionInput extends SessionRef {
  worker: string;
  /** Set when the session continues as new. */
  turn?: number;
}

/** About 45 turns. A short history is what lets a restarted worker replay it in a moment. */
const historyEvents = 300;

/** An agent's turns, until it stops or a budget does. All of its state is in the run's log. */
export async function session(input: SessionInput): Promise<void> {
  const { runId, session: id, worker } = input;
  const steps = new Steps();

  const run = (step: 'takeTurn' | 'compactContext' | 'judgeProgress', turn: number): Promise<Progress> =>
    steps.untilDone(() => {
      const { historyLength, continueAsNewSuggested } = workflowInfo();
      if (historyLength > historyEvents || continueAsNewSuggested)
        return continueAsNew<typeof session>({ ...input, turn });
      return on(worker, { summary: `turn ${turn}` })[step]({ runId, session: id, turn });
    });

  let turn = input.turn ?? (await steps.untilDone(() => on(worker).startSession({ runId, session: id })));
  for (;;) {
    const next = await run('takeTurn', turn);
    if (next === 'ended') return;
    if (next === 'compact') await run('compactContext', turn);
    if (next === 'judge') await run('judgeProgress', turn);
    if (next !== 'compact') turn += 1;
  }
}
