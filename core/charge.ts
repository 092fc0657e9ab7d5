import { addSpend, nothingSpent } from './budget.ts';
import type { RunEvent } from './events.ts';
import type { RunStatus } from './run-status.ts';
import { changeSession } from './session-status.ts';
import { addWork, noUsage, type Role, type Work } from './usage.ts';

/** Adds an event's work to the run's usage, its role's, and the budgets that it counts against. */
export function chargeFor(status: RunStatus, event: RunEvent): Partial<RunStatus> {
  const work = workOf(event);
  if (!work) return {};
  const id = 'session' in event ? event.session : null;
  const kind = status.sessions.find((session) => session.id === id)?.kind;
  const role = work.role ?? (kind === 'plan' ? 'planner' : kind === 'rescue' ? 'rescue' : 'agent');
  const spend = {
    turns: work.turns,
    ...(work.call ?? work).charged,
    seconds: (work.seconds ?? 0) + (work.call?.seconds ?? 0),
  };
  const { tokens, usd } = addSpend({ ...nothingSpent, ...status.charged }, spend);
  return {
    charged: { tokens, usd },
    usage: addWork(status.usage, work),
    byRole: { ...status.byRole, [role]: addWork(status.byRole[role] ?? noUsage, work) },
    spent: addSpend(status.spent, kind === 'rescue' ? { usd: spend.usd } : spend),
    sessions: changeSession(status.sessions, id, ({ spent }) => ({ spent: addSpend(spent, spend) })),
  };
}

function workOf(event: RunEvent): (Work & { role?: Role }) | null {
  switch (event.type) {
    case 'reply':
      return { turns: 1, call: event };
    case 'results':
      return { seconds: event.results.reduce((sum, { seconds }) => sum + seconds, event.seconds ?? 0) };
    case 'checkpoint':
      return { role: 'judge', call: event.call, seconds: event.seconds };
    case 'compacted':
      return event.call && { role: 'summary', call: event.call };
    case 'refused':
      return event.charged ? { charged: event.charged } : null;
    case 'smoke':
    case 'exited':
    case 'session_ended':
      return event.seconds ? { seconds: event.seconds } : null;
    default:
      return null;
  }
}
