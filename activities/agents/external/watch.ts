import { limits } from '../../../core/limits.ts';
import { secondsLeft } from '../../../core/stopping.ts';
import { awakeMs } from '../../awake-clock.ts';
import type { Launched } from './launch.ts';
import type { Ending, Stint } from './stint.ts';

/** How soon a signal that another worker recorded is noticed. */
const refreshMs = 1000;
/** How long an agent has to exit by itself once a call is refused for its budget. */
const graceMs = 5000;

/** Passes notes on and keeps the limits of time, until the stint ends. */
export async function watch(stint: Stint, { mailbox, gateway }: Launched): Promise<Ending> {
  const { run, id, stopwatch, signal } = stint;
  const { isWindingDown } = stint.context;
  let [refreshedAt, spentAt, known] = [awakeMs(), Number.POSITIVE_INFINITY, 0];
  await stint.until(() => {
    const now = awakeMs();
    if (now - refreshedAt >= refreshMs) {
      refreshedAt = now;
      // An outage of the database need not stop a command. The agent's next reply waits it out.
      stint.refresh().catch(() => {});
    }
    if (run.events.length > known) mailbox.deliver();
    known = run.events.length;
    if (stint.spent) spentAt = Math.min(spentAt, now);

    if (signal.aborted) stint.fail(signal.reason);
    else if (isWindingDown()) stint.end({ kind: 'halt', step: { status: 'retry', seconds: 1 } });
    else if (stint.spent && now - spentAt >= graceMs) stint.end({ kind: 'stop', stop: stint.spent });
    else if (stopwatch.seconds >= secondsLeft(run, id)) {
      stint.end({ kind: 'stop', stop: { stopReason: 'seconds', detail: 'the budget of working time ran out' } });
      stint.cutOff();
    } else if (gateway.silentSeconds >= limits.silentSeconds) {
      const detail = `the agent made no model call for ${limits.silentSeconds} s`;
      stint.end({ kind: 'stop', stop: { stopReason: 'limit', detail } });
    }
    return false;
  });
  if (!stint.ending) throw new Error('the watch ended before the stint');
  return stint.ending;
}
