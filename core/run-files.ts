import { z } from 'zod';
import { InputError, NotFoundError } from './errors.ts';
import { eventsOfType, type RunEvent } from './events.ts';
import { quote, suggest } from './parse.ts';
import type { RunStatus } from './run-status.ts';
import { changesOf } from './score-by-turn.ts';

/** A part of a run's work. With none of these, it is all of it. */
export const workPartSchema = z.strictObject({
  subtask: z.string().optional().describe('A subtask of the plan, with its rescue'),
  session: z.string().optional(),
  turn: z.int().positive().optional().describe('Counted over all sessions'),
});
export type WorkPart = z.infer<typeof workPartSchema>;

export const changesSchema = z
  .object({
    files: z
      .array(z.object({ path: z.string(), added: z.int(), removed: z.int() }))
      .describe('A binary file has no lines'),
    patch: z.string().describe('Of the first files, as many as fit the limit, and without binary data'),
  })
  .meta({ id: 'Changes' });
export type Changes = z.infer<typeof changesSchema>;

export const workspaceFileSchema = z
  .object({ path: z.string(), kind: z.enum(['file', 'link']), bytes: z.int() })
  .meta({ id: 'WorkspaceFile' });
export type WorkspaceFile = z.infer<typeof workspaceFileSchema>;

export type Span = NonNullable<RunStatus['snapshots']>;

/** The snapshots before and after a part of the work, or null if it has not begun. Only a turn needs the events. */
export function spanOf(status: RunStatus, events: readonly RunEvent[], part: WorkPart): Span | null {
  const { subtask, session, turn } = part;
  if ([subtask, session, turn].filter((given) => given !== undefined).length > 1)
    throw new InputError('give only one of subtask, session and turn');
  if (turn !== undefined) return spanOfTurn(events, turn);
  if (subtask === undefined && session === undefined) return status.snapshots;

  const [noun, name = '', known = []] =
    session === undefined ? ['subtask', subtask, status.plan?.subtasks] : ['session', session, status.sessions];
  const ids = known.map(({ id }) => id);
  if (!ids.includes(name))
    throw new NotFoundError(`the run has no ${noun} ${quote(name)}${ids.length > 0 ? `; ${suggest(name, ids)}` : ''}`);
  const spans = status.sessions
    .filter((each) => (session === undefined ? each.subtask : each.id) === name)
    .flatMap(({ snapshots }) => snapshots ?? []);
  return spans.reduce<Span | null>((all, { first, last }) => ({ first: all?.first ?? first, last }), null);
}

function spanOfTurn(events: readonly RunEvent[], turn: number): Span {
  const outcome = eventsOfType(events, 'results').find(({ runTurn }) => runTurn === turn);
  if (!outcome) throw new NotFoundError(`the run has not completed a turn ${turn}`);
  const { session, snapshot } = outcome;
  const change = changesOf(events).find(
    (each) => each.turn === turn && each.session === session && each.snapshot === snapshot,
  );
  return { first: change?.before ?? snapshot, last: snapshot };
}
