import { compactionOf } from '../../core/compaction/compact.ts';
import { type Session, sessionOf } from '../../core/session.ts';
import { done, hold, type Progress, type Step, type TurnRef } from '../../core/steps.ts';
import { spentBudget } from '../../core/stopping.ts';
import { agentOf } from '../agents/index.ts';
import type { NoReply } from '../call-model.ts';
import type { StepContext } from '../context.ts';
import { mayAsk } from '../places.ts';

/** The first half of a turn. A reply that is already in the log is never asked for again. */
export async function askAgent(context: StepContext, { session, turn }: TurnRef): Promise<Step<Progress>> {
  const { run } = context;
  const { log } = run;
  const key = `${session}/${turn}/reply`;
  const readSession = (): Session => sessionOf(log.events, session);
  if (log.has(key)) return done('continue');
  const before = readSession();
  if (before.ended) return done('ended');
  if (!(await mayAsk(context))) return hold;

  const stop = spentBudget(run, session);
  if (stop) return withoutReply(context, session, { kind: 'stop', stop });
  if (!log.has(compactionKey(session, turn)) && compactionOf(before, run.definition)) return done('compact');

  const decision = await agentOf(run, before.assignment).decide(context, readSession);
  if (decision.kind !== 'reply') return withoutReply(context, session, decision);
  await log.append(() => [{ type: 'reply', session, turn, runTurn: log.status.turn + 1, ...decision.reply }], { key });
  return done('continue');
}

export function reachedTurn({ run }: StepContext, { session, turn }: TurnRef): number {
  return Math.max(turn, sessionOf(run.events, session).turns.length);
}

export function compactionKey(session: string, turn: number): string {
  return `${session}/${turn}/compaction`;
}

export async function withoutReply({ run }: StepContext, session: string, outcome: NoReply): Promise<Step<Progress>> {
  if (outcome.kind === 'later') return outcome.step;
  await run.log.append([{ type: 'session_ended', session, ...outcome.stop }], { key: `${session}/end` });
  return done('ended');
}
