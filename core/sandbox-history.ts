import { type EventOf, eventsOfType, type RunEvent } from './events.ts';

export interface SandboxHistory {
  /** The number of the newest sandbox; 0 before the first. */
  generation: number;
  /** The seq at which the newest one was ready. */
  since: number;
  /** Whether the log knows of nothing wrong with the newest one. */
  standing: boolean;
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
  return { generation, since, standing: generation > 0 && losses.at(-1)?.generation !== generation, losses };
}
