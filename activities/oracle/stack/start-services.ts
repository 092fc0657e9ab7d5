import { setTimeout as sleep } from 'node:timers/promises';
import type { ServiceState } from '../../../core/stack/outcome.ts';
import { nextStarts } from '../../../core/stack/states.ts';
import { awakeMs } from '../../awake-clock.ts';
import type { SubmittedStack } from '../../sandbox/backend.ts';
import type { Stack } from '../../sandbox/stack.ts';

const pollMs = 400;
/** Nothing may change for this long, so that a service that ends as soon as it starts is seen to. */
const quietMs = 2000;
/** Docker calls a service running between its crashes. With no health check, it has recovered after this long. */
const recoveryMs = 15_000;

/** Says why the stack is not ready, or null. `canChange` is false when there is no use in asking again. */
export type Look = (states: readonly ServiceState[]) => Promise<{ unready: string | null; canChange: boolean }>;

/** Starts each service once those that it depends on allow, and watches until all is settled or the time is up. */
export async function startServices(
  services: SubmittedStack,
  stack: Stack,
  look: Look,
  signal: AbortSignal,
): Promise<{ states: ServiceState[]; unready: string | null }> {
  const end = awakeMs() + stack.seconds * 1000;
  const restarted = new Map<string, { restarts: number; at: number }>();
  const stateOf = async (name: string): Promise<ServiceState> => {
    const found = await services.stateOf(name);
    const { restarts, state, health } = found;
    if (restarts > (restarted.get(name)?.restarts ?? 0)) restarted.set(name, { restarts, at: awakeMs() });
    const isRecent = awakeMs() - (restarted.get(name)?.at ?? Number.NEGATIVE_INFINITY) < recoveryMs;
    return state === 'running' && health === null && isRecent ? { ...found, state: 'restarting' } : found;
  };

  for (let seen = '', changedAt = 0; ; await sleep(pollMs, undefined, { signal })) {
    const states = await Promise.all([...stack.services.keys()].map(stateOf));
    if (JSON.stringify(states) !== seen) [seen, changedAt] = [JSON.stringify(states), awakeMs()];
    const { start, isSettled } = nextStarts(stack, states);
    const isLate = awakeMs() >= end;
    if (isLate || (isSettled && awakeMs() - changedAt >= quietMs)) {
      const { unready, canChange } = await look(states);
      if (isLate || unready === null || !canChange) return { states, unready };
    }
    for (const name of start) await services.start(name);
  }
}
