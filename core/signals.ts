import { z } from 'zod';
import { agentName } from './agents/spec.ts';
import { InputError } from './errors.ts';
import { sessionIds } from './harness/assignment.ts';
import { rescueOwed } from './harness/rescue.ts';
import { limits } from './limits.ts';
import { quote, suggest } from './parse.ts';
import type { RunRecord } from './run.ts';
import { isPlanned } from './run-spec.ts';
import type { RunStatus } from './run-status.ts';
import { latestOf } from './session-status.ts';
import { haltOf } from './tasks/task-steps.ts';

const id = z.string().min(1).max(200).optional().describe('Signals with the same name and id have their effect once');

export const messageSchema = z
  .string()
  .max(limits.interventionCharacters)
  .refine((text) => text.trim() !== '', 'is empty')
  .describe("Added to the conversation, as the user, before the agent's next turn");

/** The bodies of a run's signals. The routes of the same names take the same bodies. */
export const signalSchemas = {
  pause: z.strictObject({ id, afterTask: z.boolean().optional().describe('Wait for the running subtask or wave') }),
  resume: z.strictObject({ id }),
  intervene: z.strictObject({
    id,
    message: messageSchema,
    subtask: z.string().min(1).optional().describe('The one subtask that is to read it, now or when it starts'),
  }),
};

export type SignalName = keyof typeof signalSchemas;

/** Where a signal's effect is kept in the run's log. */
export function signalKey(name: SignalName, signalId: string): string {
  return `signal/${name}/${encodeURIComponent(signalId.toWellFormed())}`;
}

export function hasOpenSession({ sessions, error }: RunStatus): boolean {
  return !error && sessions.some(({ stopReason }) => stopReason === null);
}

/** The session that an intervention is for, or null for whichever are running. Refuses one that none could read. */
export function recipientOf(run: RunRecord, subtask: string | undefined): string | null {
  const { definition, status } = run;
  const { spec, parent } = definition;
  if (spec.model === undefined)
    throw new InputError(`the ${agentName(spec.agent)} agent has no model to read a message`);
  const { length: steps } = run.task.steps;
  const last = isPlanned(spec) ? sessionIds.integration : steps > 0 ? sessionIds.step(steps) : sessionIds.main;
  const endsEarly = steps > 0 ? haltOf(run) !== null : status.stop !== null && !latestOf(status.sessions, last);
  if (status.error || endsEarly || parent?.kind === 'regrade' || isOver(run, last)) {
    throw new InputError('the agent has stopped, so no turn is left to read a message');
  }
  if (subtask === undefined) return null;

  const subtasks = status.plan?.subtasks ?? (spec.plan?.source === 'reference' ? run.task.plan : null);
  const others = [last, ...status.sessions.filter(({ kind }) => kind === 'fix').map((session) => session.id)];
  const sessions = new Map([
    ...others.map((session) => [session, session] as const),
    ...(subtasks ?? []).map((each) => [each.id, sessionIds.subtask(each.id)] as const),
  ]);
  const session = sessions.get(subtask);
  if (!session) {
    const hint = isPlanned(spec) && !subtasks ? 'the run has no plan yet' : suggest(subtask, [...sessions.keys()]);
    throw new InputError(`there is no subtask ${quote(subtask)}; ${hint}`);
  }
  if (isOver(run, session)) throw new InputError(`subtask ${quote(subtask)} has ended, so it cannot read a message`);
  return session;
}

function isOver(run: RunRecord, id: string): boolean {
  const session = latestOf(run.status.sessions, id);
  return session !== undefined && session.stopReason !== null && !rescueOwed(run, session);
}
