import type { RunEvent } from './events.ts';
import { sessionIds } from './harness/assignment.ts';
import type { RunRecord } from './run.ts';
import { sandboxHistoryOf } from './sandbox-history.ts';

/** Whether something outside took the agent's sandbox from a run that no snapshot can bring back. */
export function mustRestart({ definition, events }: RunRecord): boolean {
  const { losses } = sandboxHistoryOf(events, sessionIds.main);
  return definition.provenance.stateful && losses.some(({ byAgent }) => !byAgent);
}

/** The log as a run sees it once it has begun again. Of what came before, only the operator's messages still count. */
export function sinceRestart(events: readonly RunEvent[]): RunEvent[] {
  const start = events.findLastIndex(({ type }) => type === 'restarted');
  return events.filter(({ type }, index) => index >= start || type === 'intervention');
}
