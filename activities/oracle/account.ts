import { type ReplyPart, textOf, toolCallsOf } from '../../core/conversation.ts';
import { eventsOfType } from '../../core/events.ts';
import { stringOf } from '../../core/json.ts';
import type { History } from '../../core/memory/history.ts';
import { paragraphs } from '../../core/text.ts';
import { RunLog } from '../../db/run-log.ts';
import { getRun } from '../../db/runs.ts';
import type { StepContext } from '../context.ts';

/** What a check may know of how the work was done. A regrade takes it from the run that did the work. */
export interface Account {
  history: History | null;
  /** When the work began, in seconds. */
  since: number;
  lastMessage: string;
}

export async function accountOf({ db, run }: StepContext): Promise<Account> {
  let { definition } = run;
  while (definition.parent?.kind === 'regrade') ({ definition } = await getRun(db, definition.parent.id));
  const events = await RunLog.readEvents(db, definition.id);
  const replies = eventsOfType(events, 'reply').filter(({ exchange }) => (exchange?.thread ?? 'main') === 'main');
  return {
    history: run.task.history,
    since: Math.floor(Date.parse(events[0]?.at ?? definition.createdAt) / 1000),
    lastMessage: lastMessageOf(replies.map(({ parts }) => parts)),
  };
}

/** An agent that answers in words is reminded to call `finish`, and then has often said all that it had to say. */
function lastMessageOf(replies: readonly (readonly ReplyPart[])[]): string {
  const lastWork = replies.slice(0, -1).findLastIndex((parts) => toolCallsOf(parts).length > 0);
  const said = replies.slice(lastWork + 1).flatMap((parts) => {
    const summaries = toolCallsOf(parts).map(({ name, input }) => name === 'finish' && stringOf(input.summary));
    return [textOf(parts), ...summaries];
  });
  return paragraphs(...said);
}
