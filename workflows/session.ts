import { continueAsNew, workflowInfo } from '@temporalio/workflow';
import type { SessionRef, Step } from '../core/steps.ts';
import { on } from './activities.ts';
import { Steps } from './steps.ts';

export interface SessionInput extends SessionRef {
  worker: string;
  /** Set when the session continues as new. */
  turn?: number | 'external';
}

/** About 45 activities. A short history is what lets a restarted worker replay it in a moment. */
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
  const at = (turn: number): ReturnType<typeof on> => on(worker, { summary: `turn ${turn}` });

  const first = input.turn ?? (await steps.untilDone(() => on(worker).startSession(ref)));
  if (first === 'external') {
    await repeat(first, () => on(worker).superviseAgent(ref));
    return;
  }
  for (let from = first; ; ) {
    const { turn, next } = await repeat(from, () => at(from).takeTurns({ ...ref, turn: from }));
    if (next === 'ended') return;
    if (next === 'compact') await repeat(turn, () => at(turn).compactContext({ ...ref, turn }));
    if (next === 'judge') await repeat(turn, () => at(turn).judgeProgress({ ...ref, turn }));
    from = next === 'compact' ? turn : turn + 1;
  }
}
