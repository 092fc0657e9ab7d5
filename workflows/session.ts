import { continueAsNew, workflowInfo } from '@temporalio/workflow';
import type { Progress, SessionRef, Step, TurnRef } from '../core/steps.ts';
import { anywhere, on } from './activities.ts';
import { Steps } from './steps.ts';

export interface SessionInput extends SessionRef {
  worker: string;
  /** Set when the session continues as new. */
  turn?: number;
}

/** About 40 turns. A short history is what lets a restarted worker replay it in a moment. */
const historyEvents = 500;

/** An agent's turns on one subtask, until it stops or a budget does. All of its state is in the run's log. */
export async function session(input: SessionInput): Promise<void> {
  const { runId, session: id, worker } = input;
  const steps = new Steps();
  const { startSession, runTools } = on(worker);

  const take = (half: (turn: TurnRef) => Promise<Step<Progress>>, turn: number): Promise<Progress> =>
    steps.untilDone(async () => {
      const { historyLength, continueAsNewSuggested } = workflowInfo();
      if (historyLength > historyEvents || continueAsNewSuggested)
        await continueAsNew<typeof session>({ ...input, turn });
      return half({ runId, session: id, turn });
    });

  const first = input.turn ?? (await steps.untilDone(() => startSession({ runId, session: id })));
  for (let turn = first; ; turn += 1) {
    if ((await take(anywhere.askAgent, turn)) === 'ended') return;
    if ((await take(runTools, turn)) === 'ended') return;
  }
}
