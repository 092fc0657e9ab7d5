import { isReadOnly } from '../../core/agents/spec.ts';
import { toolCallsOf } from '../../core/conversation.ts';
import type { ToolResult } from '../../core/events.ts';
import { isCheckpointDue } from '../../core/judge/checkpoint.ts';
import { type Session, sessionOf } from '../../core/session.ts';
import { done, hold, type Progress, type Step, type TurnRef } from '../../core/steps.ts';
import { secondsLeft } from '../../core/stopping.ts';
import { diedNotice, type TurnOutcome, turnEnding } from '../../core/turn-ending.ts';
import { awakeMs } from '../awake-clock.ts';
import type { StepContext } from '../context.ts';
import type { OpenSandbox } from '../open-sandbox.ts';
import { mayWork } from '../places.ts';
import { lossOf, withSandbox } from '../run-sandboxes.ts';
import { SnapshotTooLargeError } from '../snapshots/too-large.ts';
import { jobsOf, runToolCall } from './run-tool-call.ts';
import { capture, purposeOf } from './session-sandbox.ts';

/** The second half of a turn: runs the reply's calls, then commits their results together with a snapshot. */
export async function runTools(context: StepContext, ref: TurnRef): Promise<Step<Progress>> {
  const { run } = context;
  const { session: id, turn } = ref;
  const progress = (): Step<Progress> => {
    const now = sessionOf(run.events, id);
    return done(now.ended ? 'ended' : isCheckpointDue(run, now) ? 'judge' : 'continue');
  };
  const session = sessionOf(run.events, id);
  const { turns, snapshot } = session;
  const { reply, outcome: committed } = turns[turn - 1] ?? {};
  if (committed) return progress();
  if (!reply || !snapshot) throw new Error(`turn ${turn} has no reply to act on`);
  if (!(await mayWork(context))) return hold;

  const start = awakeMs();
  const survival = await withSandbox(context, purposeOf(run, session), (open) => act(context, session, open, snapshot));
  const undone = (): ToolResult[] =>
    toolCallsOf(reply.parts).map(({ id, name }, _, calls) => {
      const seconds = Math.round((awakeMs() - start) / calls.length) / 1000;
      return { id, name, text: diedNotice, isError: true, seconds };
    });
  const outcome = survival.died ? { results: undone(), snapshot, lost: survival.died } : survival.value;
  if (!outcome) return (await mayWork(context)) ? runTools(context, ref) : hold;

  await run.appendWithSnapshot(`${id}/${turn}/results`, () => turnEnding(run, id, outcome));
  return progress();
}

/** Gives null if a pause comes between two calls. Their results wait in the sandbox, so none runs twice. */
async function act(
  context: StepContext,
  session: Session,
  { sandbox, workspace }: OpenSandbox,
  parent: string,
): Promise<TurnOutcome | null> {
  const { run, signal } = context;
  const { log } = run;
  const { turns, assignment } = session;
  const [id, turn] = [assignment.session, turns.length];
  const results: ToolResult[] = [];
  for (const [index, call] of toolCallsOf(turns.at(-1)?.reply.parts ?? []).entries()) {
    if (index > 0) await log.refresh();
    if (log.status.pause) return null;
    const used = results.reduce((seconds, result) => seconds + result.seconds, 0);
    const job = `${id}.${turn}.${index}`;
    // This is only for progress displays, so the turn neither waits for it nor fails with it.
    const onSlow = (): void =>
      void log.append([{ type: 'tool_running', session: id, turn, index }], { key: job }).catch(() => {});
    const options = {
      spec: run.definition.spec,
      session,
      job,
      secondsLeft: secondsLeft(run, id) - used,
      signal,
      onSlow,
    };
    results.push(await runToolCall(sandbox, call, options));
  }
  try {
    const snapshot = await capture(run, workspace, parent);
    if (snapshot === parent || !isReadOnly(run.definition.spec.agent)) return { results, snapshot };
    await workspace.restore(parent);
    return { results, snapshot: parent };
  } catch (error) {
    if (!(error instanceof SnapshotTooLargeError)) throw error;
    // The next session must start from the last good snapshot, and not from this workspace.
    const lost = lossOf(context, assignment, { byAgent: true, message: error.message });
    return { results, snapshot: parent, lost, limit: { stopReason: 'limit', detail: error.message } };
  } finally {
    // The turn before is committed, so its jobs' records can go. That is only tidying, which nothing waits for.
    const before = turns.at(-2)?.outcome;
    const jobs = before?.results.flatMap((_, index) => jobsOf(`${before.session}.${before.turn}.${index}`));
    sandbox.forget(jobs ?? []).catch(() => {});
  }
}
