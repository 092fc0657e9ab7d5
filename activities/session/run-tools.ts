import { type ToolCall, toolCallsOf } from '../../core/conversation.ts';
import type { NewEvent, ToolResult } from '../../core/events.ts';
import { sandboxHistoryOf, sessionOf } from '../../core/session.ts';
import { done, hold, type Progress, type Step, type TurnRef } from '../../core/steps.ts';
import { type Stop, secondsLeft, stopAfter } from '../../core/stopping.ts';
import { agentOf } from '../agents/index.ts';
import { awakeMs } from '../awake-clock.ts';
import type { StepContext } from '../context.ts';
import type { OpenSandbox } from '../open-run.ts';
import { mayWork } from '../places.ts';
import { withSandbox } from '../run-sandboxes.ts';
import { SnapshotTooLargeError } from '../snapshots/workspace.ts';
import { jobsOf, runToolCall } from './run-tool-call.ts';

const deathsAllowed = 3;

const notices = {
  died: 'The sandbox died during this turn, and all that the turn did is undone. Your next call runs in a new one.',
  restored:
    '[The sandbox was replaced before this turn. The working directory is as you left it, but running processes and files outside it are gone.]',
};

interface Outcome {
  results: ToolResult[];
  snapshot: string;
  /** A limit of the sandbox that ends the session. */
  limit?: Stop;
  died?: NewEvent<'sandbox_lost'>;
}

/** The second half of a turn: runs the reply's calls, then commits their results together with a snapshot. */
export async function runTools(context: StepContext, ref: TurnRef): Promise<Step<Progress>> {
  const { run } = context;
  const { session, turn } = ref;
  const progress = (): Step<Progress> => done(sessionOf(run.log.events, session).ended ? 'ended' : 'continue');
  const { turns, snapshot } = sessionOf(run.log.events, session);
  const { reply, outcome: committed } = turns[turn - 1] ?? {};
  if (committed) return progress();
  if (!reply || !snapshot) throw new Error(`turn ${turn} has no reply to act on`);
  if (!(await mayWork(context))) return hold;

  const calls = toolCallsOf(reply.parts);
  const start = awakeMs();
  const purpose = { session, snapshot, ...agentOf(run).needs };
  const survival = await withSandbox(context, purpose, (open) => act(context, ref, open, calls, snapshot));
  const outcome = survival.died
    ? afterDeath(context, survival.died, calls, snapshot, awakeMs() - start)
    : survival.value;
  if (!outcome) return (await mayWork(context)) ? runTools(context, ref) : hold;

  await run.appendWithSnapshot(`${session}/${turn}/results`, () => eventsOf(context, ref, outcome));
  return progress();
}

/** Gives null if a pause comes between two calls. Their results wait in the sandbox, so none runs twice. */
async function act(
  { run, signal }: StepContext,
  { session, turn }: TurnRef,
  { sandbox, workspace }: OpenSandbox,
  calls: ToolCall[],
  parent: string,
): Promise<Outcome | null> {
  const { log } = run;
  const results: ToolResult[] = [];
  for (const [index, call] of calls.entries()) {
    if (index > 0) await log.refresh();
    if (log.status.pause) return null;
    const used = results.reduce((seconds, result) => seconds + result.seconds, 0);
    const job = `${session}.${turn}.${index}`;
    // This is only for progress displays, so the turn neither waits for it nor fails with it.
    const onSlow = (): void =>
      void log.append([{ type: 'tool_running', session, turn, index }], { key: job }).catch(() => {});
    const left = secondsLeft(run.definition.spec.budget, log.status) - used;
    results.push(await runToolCall(sandbox, call, { job, secondsLeft: left, signal, onSlow }));
  }
  await sandbox.forget(jobsOfTurn(run.log.events, session, turn - 1));
  try {
    return { results, snapshot: await workspace.capture(parent) };
  } catch (error) {
    if (!(error instanceof SnapshotTooLargeError)) throw error;
    return { results, snapshot: parent, limit: { stopReason: 'limit', detail: error.message } };
  }
}

function jobsOfTurn(events: StepContext['run']['log']['events'], session: string, turn: number): string[] {
  const results = sessionOf(events, session).turns[turn - 1]?.outcome?.results ?? [];
  return results.flatMap((_, index) => jobsOf(`${session}.${turn}.${index}`));
}

function afterDeath(
  { run }: StepContext,
  died: NewEvent<'sandbox_lost'>,
  calls: ToolCall[],
  snapshot: string,
  elapsedMs: number,
): Outcome {
  const seconds = Math.round(elapsedMs / calls.length) / 1000;
  const results = calls.map(({ id, name }) => ({ id, name, text: notices.died, isError: true, seconds }));
  const deaths = sandboxHistoryOf(run.log.events, died.session).losses.filter((loss) => loss.byAgent).length + 1;
  const detail = `the agent's commands ended its sandbox ${deaths} times`;
  return { results, snapshot, died, limit: deaths >= deathsAllowed ? { stopReason: 'limit', detail } : undefined };
}

function eventsOf({ run }: StepContext, { session, turn }: TurnRef, outcome: Outcome): NewEvent[] {
  const { events } = run.log;
  const { turns, unread } = sessionOf(events, session);
  const { snapshot, limit, died } = outcome;
  const wasRestored = events.slice(turns.at(-1)?.reply.seq).some((event) => event.type === 'restored');
  const results = outcome.results.map((result, index) =>
    wasRestored && index === 0 ? { ...result, text: `${notices.restored}\n${result.text}` } : result,
  );
  // An operator's message that came during the last turn earns the agent another, so that it is never lost.
  const stop = limit ?? (died || unread.length > 0 ? null : stopAfter(turns, results));
  const reminder = results.length === 0 && !stop ? run.definition.prompts?.reminder : undefined;
  return [
    { type: 'results', session, turn, results, reminder, snapshot },
    ...(died ? [died] : []),
    ...(stop ? [{ type: 'session_ended', session, ...stop } as const] : []),
  ];
}
