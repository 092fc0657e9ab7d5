import { dependenciesOf, type Project } from '../compose/project.ts';
import type { Condition } from '../compose/service.ts';
import { quote } from '../parse.ts';
import type { ServiceState } from './outcome.ts';

/** Whether something holds, may yet come to hold, or never will. */
type Prospect = 'holds' | 'awaited' | 'never';

/** What is wrong with a service, or null. One that has finished well is neither good nor bad. */
export function troubleOf({ name, state, health, exitCode, outOfMemory }: ServiceState): string | null {
  const service = `service ${quote(name)}`;
  if (state === 'created') return `${service} never started, as what it depends on was not ready`;
  if (state === 'restarting') return `${service} keeps restarting`;
  if (state === 'exited') {
    if (exitCode === 0) return null;
    return outOfMemory ? `${service} ran out of memory` : `${service} exited with ${exitCode}`;
  }
  if (health === 'unhealthy') return `${service} is unhealthy`;
  return health === 'starting' ? `${service} did not become healthy in time` : null;
}

export function isHealthy({ state, health }: ServiceState): boolean {
  return state === 'running' && health === 'healthy';
}

/**
 * The services to start now, and whether waiting could still change anything. An unhealthy service is waited for,
 * where Compose would give up, so that a busy machine does not change a verdict.
 */
export function nextStarts(
  { services }: Project,
  states: readonly ServiceState[],
): { start: string[]; isSettled: boolean } {
  const stateOf = new Map(states.map((state) => [state.name, state]));
  const unstarted = new Map<string, Prospect>();
  for (const [name, service] of services) {
    if (stateOf.get(name)?.state !== 'created') continue;
    const prospects = Object.entries(dependenciesOf(service)).map(([other, { condition, required }]) => {
      const prospect = unstarted.get(other) === 'never' ? 'never' : prospectOf(stateOf.get(other), condition);
      return prospect === 'never' && required === false ? 'holds' : prospect;
    });
    unstarted.set(name, (['never', 'awaited'] as const).find((each) => prospects.includes(each)) ?? 'holds');
  }
  const isChanging = (state: ServiceState): boolean =>
    state.state === 'created' ? unstarted.get(state.name) !== 'never' : state.state !== 'exited' && !!troubleOf(state);
  return {
    start: [...unstarted].flatMap(([name, prospect]) => (prospect === 'holds' ? name : [])),
    isSettled: !states.some(isChanging),
  };
}

function prospectOf(service: ServiceState | undefined, condition: Condition): Prospect {
  if (!service || service.state === 'created') return 'awaited';
  if (condition === 'service_started') return 'holds';
  const hasEnded = service.state === 'exited';
  if (condition === 'service_completed_successfully') {
    if (!hasEnded) return 'awaited';
    return service.exitCode === 0 ? 'holds' : 'never';
  }
  if (isHealthy(service)) return 'holds';
  return hasEnded || (service.state === 'running' && service.health === null) ? 'never' : 'awaited';
}
