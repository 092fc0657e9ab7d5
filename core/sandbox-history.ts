import { type EventOf, eventsOfType, type RunEvent } from './events.ts';

export interface SandboxHistory {
  /** The number of the newest sandbox; 0 before the first. */
  generation: number;
  /** The seq at which the newest one was ready. */
  since: number;
  /** Whether the log knows of nothing wrong with the newest one. */
  standing: boolean;
  /** The worker that the newest one was made on, if the run has moved away from it and not come back. */
  leftOn: string | null;
  losses: EventOf<'sandbox_lost'>[];
}

/** The sandboxes that have had one name. */
export function sandboxHistoryOf(events: readonly RunEvent[], sandbox: string): SandboxHistory {
  const newest = events.findLast(
    (event): event is EventOf<'sandbox_started' | 'restored'> =>
      (event.type === 'sandbox_started' || event.type === 'restored') && event.sandbox === sandbox,
  );
  const { generation = 0, seq: since = 0 } = newest ?? {};
  const losses = eventsOfType(events, 'sandbox_lost').filter((loss) => loss.sandbox === sandbox);
  const standing = generation > 0 && losses.at(-1)?.generation !== generation;
  return { generation, since, standing, leftOn: leftOn(events, since), losses };
}

function leftOn(events: readonly RunEvent[], since: number): string | null {
  const from = eventsOfType(events, 'moved').find(({ seq }) => seq > since)?.from ?? null;
  return from === null || eventsOfType(events, 'admitted').at(-1)?.worker === from ? null : from;
}
