import { z } from 'zod';
import { spendSchema } from './budget.ts';
import { stopReasonSchema } from './events.ts';
import { assignmentSchema } from './harness/assignment.ts';

export const sessionStatusSchema = z.object({
  id: z.string(),
  ...assignmentSchema.shape,
  spent: spendSchema.describe('Its checkpoints and summaries included'),
  stopReason: stopReasonSchema.nullable().describe('Null while it runs'),
  stopDetail: z.string().nullable().describe('Its hand-over summary, or the limit that stopped it'),
  snapshots: z.object({ first: z.string(), last: z.string() }).nullable(),
});
export type SessionStatus = z.infer<typeof sessionStatusSchema>;

/** A session's rescue if it has had one, and else the session itself. */
export function latestOf(sessions: readonly SessionStatus[], id: string): SessionStatus | undefined {
  return sessions.findLast((session) => session.id === id || session.rescues === id);
}

/** Whether the way that this session stops is the way that the run does. */
export function isLast(sessions: readonly SessionStatus[], id: string): boolean {
  const original = sessions.find((session) => session.id === id)?.rescues ?? id;
  return sessions.some((session) => session.id === original && ['main', 'step', 'integration'].includes(session.kind));
}

export function changeSession(
  sessions: readonly SessionStatus[],
  id: string | null,
  changes: (session: SessionStatus) => Partial<SessionStatus>,
): SessionStatus[] {
  return sessions.map((session) => (session.id === id ? { ...session, ...changes(session) } : session));
}
