import { type Session, sessionOf } from '../../core/session.ts';
import { done, hold, type Progress, type Step, type TurnRef } from '../../core/steps.ts';
import { spentBudget } from '../../core/stopping.ts';
import type { Decision } from '../agents/agent.ts';
import { agentOf } from '../agents/index.ts';
import type { StepContext } from '../context.ts';
import { mayWork } from '../places.ts';

/** The first half of a turn. A reply that is already in the log is never asked for again. */
export async function askAgent(context: StepContext, { session, turn }: TurnRef): Promise<Step<Progress>> {
  const { run } = context;
  const { log } = run;
  const key = `${session}/${turn}/reply`;
  const readSession = (): Session => sessionOf(log.events, session);
  if (log.has(key)) return done('continue');
  if (readSession().ended) return done('ended');

  // A parked run knocks at its provider's door without a place, and takes one again once it has an answer.
  const isParked = log.status.waiting?.cause === 'unreachable' && !log.status.pause;
  if (!isParked && !(await mayWork(context))) return hold;

  const stop = spentBudget(run.definition.spec.budget, log.status, turn - 1);
  const decision: Decision = stop ? { kind: 'stop', stop } : await agentOf(run).decide(context, readSession);
  switch (decision.kind) {
    case 'reply':
      await log.append([{ type: 'reply', session, turn, ...decision.reply }], { key });
      return done('continue');
    case 'stop':
      await log.append([{ type: 'session_ended', session, ...decision.stop }], { key: `${session}/end` });
      return done('ended');
    case 'later':
      return decision.step;
  }
}
