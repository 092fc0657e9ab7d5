import { describeMeter, type Meter, metersOf } from './budget.ts';
import { toolCallsOf } from './conversation.ts';
import type { StopReason, ToolResult } from './events.ts';
import { sessionIds } from './harness/assignment.ts';
import type { Subtask } from './harness/plan.ts';
import type { RunRecord } from './run.ts';
import { isPlanned } from './run-spec.ts';
import { type Session, sessionOf, type Turn } from './session.ts';
import { readToolCall, type ToolInput, type ToolName } from './tools.ts';

export interface Stop {
  stopReason: StopReason;
  detail: string;
}

/** How many turns in a row may consist of nothing but calls that fit no tool. */
const invalidTurnsAllowed = 5;

/** A first plan and three corrections. */
export const attemptsAtPlan = 4;

/** The limits that hold for a session: the run's and its own. Of the run's, only dollars hold for a rescue. */
export function allMetersFor(
  { definition: { spec }, status }: RunRecord,
  id: string,
): (Meter & { of: 'run' | 'session' })[] {
  const session = status.sessions.find((candidate) => candidate.id === id);
  const ofRun = metersOf(session?.kind === 'rescue' ? { usd: spec.budget.usd } : spec.budget, status.spent);
  const isWholeRun = (meter: Meter): boolean =>
    !isPlanned(spec) && session?.kind !== 'rescue' && ofRun.some(({ unit }) => unit === meter.unit);
  const own = session ? metersOf(session.budget, session.spent).filter((meter) => !isWholeRun(meter)) : [];
  return [
    ...ofRun.map((meter) => ({ ...meter, of: 'run' as const })),
    ...own.map((meter) => ({ ...meter, of: 'session' as const })),
  ];
}

/** One turn can leap over a planner's share. Until it has been asked for its plan, that would waste the whole run. */
export function metersFor(run: RunRecord, id: string): ReturnType<typeof allMetersFor> {
  const meters = allMetersFor(run, id);
  if (id !== sessionIds.plan) return meters;
  const wasAsked = sessionOf(run.events, id).turns.at(-2)?.outcome?.reminder !== undefined;
  return meters.filter(({ of, unit }) => wasAsked || of === 'run' || unit === 'turns');
}

/** The limit that leaves a session no room for another turn, if there is one. */
export function spentBudget(run: RunRecord, session: string): Stop | null {
  const meter = metersFor(run, session).find(({ used, limit }) => used >= limit);
  if (!meter) return null;
  const budget = meter.of === 'run' ? 'the budget' : "the session's budget";
  return { stopReason: meter.unit, detail: `${budget} is spent: ${describeMeter(meter)}` };
}

export function secondsLeft(run: RunRecord, session: string): number {
  const meters = metersFor(run, session).filter(({ unit }) => unit === 'seconds');
  return Math.min(...meters.map(({ used, limit }) => limit - used));
}

/** Whether the session's newest turn, whose calls gave `results`, ends it. */
export function stopAfter(session: Session, results: readonly ToolResult[]): Stop | null {
  const turns = session.turns.slice(session.inheritedTurns);
  const newest = turns.slice(-1);
  const isPlanner = session.assignment.kind === 'plan';
  const [finish] = isPlanner ? [] : validInputs(newest, 'finish');
  if (finish) return { stopReason: finish.status, detail: finish.summary };
  if (isPlanner && validInputs(newest, 'submit_plan').length > 0) {
    return { stopReason: 'done', detail: 'submitted a plan' };
  }

  const unresolved = (detail: string): Stop => ({ stopReason: 'unresolved', detail });
  const resultsOf = (turn: Turn): readonly ToolResult[] => turn.outcome?.results ?? results;
  const refusedPlans = turns.flatMap(
    (turn) => resultsOf(turn).find(({ name, invalid }) => name === 'submit_plan' && invalid) ?? [],
  );
  if (isPlanner && refusedPlans.length >= attemptsAtPlan) {
    return unresolved(`the plan was invalid ${attemptsAtPlan} times. ${refusedPlans.at(-1)?.text}`);
  }
  const inARow = (count: number, holds: (results: readonly ToolResult[]) => boolean): boolean =>
    turns.length >= count && turns.slice(-count).map(resultsOf).every(holds);
  if (inARow(2, (ofTurn) => ofTurn.length === 0)) return unresolved('two replies in a row called no tool');
  if (inARow(invalidTurnsAllowed, (ofTurn) => ofTurn.every(({ invalid }) => invalid))) {
    return unresolved(`${invalidTurnsAllowed} replies in a row made no valid tool call`);
  }
  return null;
}

/** The last valid plan that a planner submitted. */
export function submittedPlan({ turns }: Session): Subtask[] | null {
  return validInputs(turns, 'submit_plan').at(-1)?.subtasks ?? null;
}

function validInputs<Name extends ToolName>(turns: readonly Turn[], name: Name): ToolInput<Name>[] {
  return turns
    .flatMap(({ reply }) => toolCallsOf(reply.parts))
    .map((call) => readToolCall(call, [name]))
    .flatMap((request) => ('input' in request ? [request.input as ToolInput<Name>] : []));
}

/**
 * Whether a request of so many tokens would overflow the window. Most servers refuse such a request, but some drop its
 * oldest messages and answer anyway, and a run on half a conversation must not pass for a whole one.
 */
export function fullContext(tokens: number, window: number | null): Stop | null {
  if (window === null || tokens < window) return null;
  return {
    stopReason: 'context',
    detail: `the conversation needs about ${tokens} tokens, and the window is ${window}`,
  };
}
