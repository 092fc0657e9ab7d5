import { continueAsNew, workflowInfo } from '@temporalio/workflow';
import type { Progress, SessionRef } from '../core/steps.ts';
import { anywhere, on } from './activities.ts';
import { Steps } from './steps.ts';

export interface SessionInput extends SessionRef {
  worker: string;
  /** Set when the session continues as new. */
  turn?: number;
}

type TurnStep = 'askAgent' | 'compactContext' | 'runTools' | 'judgeProgress';

/** About 40 turns. A short history is what lets a restarted worker replay it in a moment. */
const historyEvents = 500;

/** An agent's turns, until it stops or a budget does. All of its state is in the run's log. */
export async function session(input: SessionInput): Promise<void> {
  const { runId, session: id, worker } = input;
  const steps = new Steps();

  const take = (step: TurnStep, turn: number): Promise<Progress> =>
    steps.untilDone(async () => {
      const { historyLength, continueAsNewSuggested } = workflowInfo();
      if (historyLength > historyEvents || continueAsNewSuggested)
        await continueAsNew<typeof session>({ ...input, turn });
      const options = { summary: `turn ${turn}` };
      const needsWorkspace = step === 'runTools' || step === 'judgeProgress';
      return (needsWorkspace ? on(worker, options) : anywhere(options))[step]({ runId, session: id, turn });
    });

  const first = input.turn ?? (await steps.untilDone(() => on(worker).startSession({ runId, session: id })));
  for (let turn = first; ; turn += 1) {
    let next = await take('askAgent', turn);
    while (next === 'compact') {
      await take('compactContext', turn);
      next = await take('askAgent', turn);
    }
    if (next !== 'ended') next = await take('runTools', turn);
    if (next === 'judge') await take('judgeProgress', turn);
    if (next === 'ended') return;
  }
}
