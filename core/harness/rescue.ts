import { metersOf } from '../budget.ts';
import { recentTurnsWithin } from '../compaction/size.ts';
import type { NewEvent, StopReason } from '../events.ts';
import type { RunRecord } from '../run.ts';
import type { RescueOptions } from '../run-spec.ts';
import type { RunStatus } from '../run-status.ts';
import { sessionOf } from '../session.ts';
import { latestOf, type SessionStatus } from '../session-status.ts';
import { paragraphs } from '../text.ts';
import { sessionIds } from './assignment.ts';
import { lessonsSection } from './briefs.ts';
import { lessonText } from './lessons.ts';

/** A dollar limit is the user's cap on the whole run, so no rescue passes it. */
const rescued: readonly (StopReason | null)[] = ['turns', 'tokens', 'seconds', 'context', 'unresolved'];

/** The options of the rescue that a session is owed, if it is owed one. */
export function rescueOwed({ definition: { spec }, status }: RunRecord, session: SessionStatus): RescueOptions | null {
  const hasMoney = metersOf({ usd: spec.budget.usd }, status.spent).every(({ used, limit }) => used < limit);
  const isFirst = session.kind !== 'rescue' && latestOf(status.sessions, session.id)?.id === session.id;
  const isOwed =
    isFirst && session.kind !== 'plan' && rescued.includes(session.stopReason) && hasMoney && !status.error;
  return (isOwed && spec.rescue) || null;
}

/** The events that give a session its rescue; none if it is owed none. */
export function assignRescue(run: RunRecord, id: string): NewEvent[] {
  const { spec, prompts, provenance } = run.definition;
  const stopped = run.status.sessions.find((session) => session.id === id);
  const options = stopped && rescueOwed(run, stopped);
  if (!stopped || !options) return [];

  const { keepTurns, ...budget } = options;
  const { subtask, wave, sandbox, branch, snapshots, stopReason, stopDetail } = stopped;
  const session = sessionIds.rescue(id);
  const reason = `${stopReason}: ${stopDetail}`;
  // The turns that overflowed the window would only overflow it again.
  const room = (provenance.contextWindow ?? Number.POSITIVE_INFINITY) / 2;
  const keptTurns = Math.min(keepTurns, recentTurnsWithin(sessionOf(run.events, id), room));
  const instruction = paragraphs(
    `Your session was stopped (${reason}).`,
    prompts.rescue,
    `You have ${budget.turns} more ${budget.turns === 1 ? 'turn' : 'turns'}.`,
    lessonsSection(run),
  );
  const assignment = { kind: 'rescue', subtask, rescues: id, wave, sandbox, branch, budget } as const;
  const text = lessonText(`The session for ${subtask ?? id} had to be rescued (${reason}).`);
  return [
    { type: 'session_assigned', session, ...assignment, from: snapshots?.last ?? null, instruction, keptTurns },
    ...(spec.lessons ? [{ type: 'lesson', session, source: 'rescue', text } as const] : []),
    ...(run.status.phase === 'rescue' ? [] : [{ type: 'phase', phase: 'rescue' } as const]),
  ];
}

/** The run's work as it stood before its rescue, unless a later session built on what the rescue did. */
export function unassistedSnapshot({ sessions }: RunStatus): string | null {
  const first = sessions.find(({ kind }) => kind === 'rescue');
  if (!first || first !== sessions.at(-1) || first.branch) return null;
  return sessions.find(({ id }) => id === first.rescues)?.snapshots?.last ?? null;
}
