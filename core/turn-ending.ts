import { isNearlySpent } from './budget.ts';
import { toolCallsOf } from './conversation.ts';
import type { NewEvent, ToolResult } from './events.ts';
import { lessonText } from './harness/lessons.ts';
import type { RunRecord } from './run.ts';
import { sandboxHistoryOf } from './sandbox-history.ts';
import { type Session, sessionOf } from './session.ts';
import { allMetersFor, type Stop, secondsLeft, spentBudget, stopAfter } from './stopping.ts';

const deathsAllowed = 3;

export const diedNotice =
  'The sandbox died during this turn, and all that the turn did is undone. Your next call runs in a new one.';

const replacedNotice =
  '[The sandbox was replaced before this turn. The working directory is as you left it, but running processes and files outside it are gone.]';

export interface TurnOutcome {
  results: ToolResult[];
  snapshot: string;
  /** Set when the turn wrecked its sandbox, or left a workspace that is too large to keep. */
  lost?: NewEvent<'sandbox_lost'>;
  /** A limit of the sandbox that ends the session. */
  limit?: Stop;
}

/** All that the end of a session's newest turn commits: its results, its lessons, and perhaps the session's end. */
export function turnEnding(run: RunRecord, id: string, outcome: TurnOutcome): NewEvent[] {
  const session = sessionOf(run.events, id);
  const { reply } = session.turns.at(-1) ?? {};
  if (!reply) throw new Error(`session "${id}" has no turn to end`);
  const { snapshot, lost } = outcome;
  const { since } = sandboxHistoryOf(run.events, session.assignment.sandbox);
  const results = outcome.results.map((result, index) =>
    since > (session.turns.at(-2)?.outcome ?? reply).seq && index === 0
      ? { ...result, text: `${replacedNotice}\n${result.text}` }
      : result,
  );

  // An operator's message that came during the last turn earns the agent another, if its budget has one.
  const hasRoom =
    !spentBudget(run, id) && secondsLeft(run, id) > results.reduce((sum, { seconds }) => sum + seconds, 0);
  const own = lost || (session.unread.length > 0 && hasRoom) ? null : stopAfter(session, results);
  const stop = outcome.limit ?? (lost ? stopAfterDeath(run, session) : own);
  const reminder = stop ? undefined : reminderFor(run, session, results);

  const lessons = toolCallsOf(reply.parts).flatMap(({ name, input }, index) =>
    name === 'record_lesson' && results[index]?.isError === false ? lessonText(String(input.text)) : [],
  );
  return [
    { type: 'results', session: id, turn: reply.turn, runTurn: reply.runTurn, results, reminder, snapshot },
    ...lessons.map((text) => ({ type: 'lesson', session: id, source: 'agent', text }) as const),
    ...(lost ? [lost] : []),
    ...(stop ? [{ type: 'session_ended', session: id, ...stop } as const] : []),
  ];
}

/** Whether one more death of its sandbox, by the agent's own doing, ends the session. */
export function stopAfterDeath({ events }: RunRecord, { assignment }: Session): Stop | null {
  const { losses } = sandboxHistoryOf(events, assignment.sandbox);
  const deaths = losses.filter((loss) => loss.byAgent && loss.session === assignment.session).length + 1;
  if (deaths < deathsAllowed) return null;
  return { stopReason: 'limit', detail: `the agent's commands ended its sandbox ${deaths} times` };
}

/** A planner that explores until its budget is gone would leave the run with no plan at all. */
function reminderFor(run: RunRecord, { assignment }: Session, results: readonly ToolResult[]): string | undefined {
  const { prompts } = run.definition;
  if (assignment.kind !== 'plan') return results.length === 0 ? prompts.reminder : undefined;
  const isLate = allMetersFor(run, assignment.session).some(
    (meter) => isNearlySpent(meter) || (meter.unit === 'turns' && meter.used + 1 >= meter.limit),
  );
  return results.length === 0 || isLate ? prompts.planNow : undefined;
}
