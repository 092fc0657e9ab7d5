import { sessionOf } from '../../core/session.ts';
import { done, hold, type SessionRef, type Step } from '../../core/steps.ts';
import { agentOf } from '../agents/index.ts';
import { FatalError, type StepContext } from '../context.ts';
import { mayWork } from '../places.ts';
import { withSandbox } from '../run-sandboxes.ts';
import { SnapshotTooLargeError } from '../snapshots/workspace.ts';

/** Makes the sandbox and takes the first snapshot, before any model call. Gives the turn to go on from. */
export async function startSession(context: StepContext, { session }: SessionRef): Promise<Step<number>> {
  const { run } = context;
  const { opening, turns } = sessionOf(run.log.events, session);
  if (opening) return done(Math.max(turns.length, 1));
  if (!(await mayWork(context))) return hold;

  const agent = agentOf(run);
  const { died } = await withSandbox(context, { session, snapshot: null, ...agent.needs }, async (open) => {
    const system = await agent.systemPrompt(open.sandbox);
    const snapshot = await open.workspace.capture(null).catch(blameTheTask);
    const { instruction } = run.task;
    await run.appendWithSnapshot(`${session}/start`, () => [
      { type: 'session_started', session, system, instruction, snapshot },
    ]);
  });
  if (died) throw new FatalError('sandbox', `the sandbox failed before the agent began: ${died.message}`);
  return done(1);
}

function blameTheTask(error: unknown): never {
  if (!(error instanceof SnapshotTooLargeError)) throw error;
  throw new FatalError('task', `the starting state is too large: ${error.message}`);
}
