import { condition, defineSignal, setHandler } from '@temporalio/workflow';
import type { Step } from '../core/steps.ts';

/** Carries nothing: it only says that the log is worth another look. */
export const wake = defineSignal('wake');

/** From an experiment to a run: pause or resume as the experiment has. */
export const align = defineSignal('align');

/** The run's worker seems to be gone. */
export const stranded = defineSignal('stranded');

/** Repeats steps until they are done, resting in between. A rest holds no worker and survives any restart. */
export class Steps {
  private wakes = 0;

  constructor(onWake: () => void = () => {}) {
    setHandler(wake, () => {
      this.wake();
      onWake();
    });
  }

  wake(): void {
    this.wakes += 1;
  }

  async untilDone<Value>(step: () => Promise<Step<Value>>): Promise<Value> {
    for (;;) {
      // Counted before the step, so that a wake which comes while it runs is not missed.
      const seen = this.wakes;
      const answer = await step();
      if (answer.status === 'done') return answer.value;
      const woken = (): boolean => this.wakes > seen;
      await (answer.status === 'retry' ? condition(woken, answer.seconds * 1000) : condition(woken));
    }
  }
}
