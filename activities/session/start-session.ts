import { eventsOfType } from '../../core/events.ts';
import { sessionOf } from '../../core/session.ts';
import { done, hold, type SessionRef, type Step } from '../../core/steps.ts';
import { agentOf } from '../agents/index.ts';
import { FatalError, type StepContext } from '../context.ts';
import { mayWork } from '../places.ts';
import { withSandbox } from '../run-sandboxes.ts';
import { SnapshotTooLargeError } from '../snapshots/workspace.ts';

/** Readies the sandbox, and for the run's first session takes the first snapshot. Gives the turn to go on from. */
export async function startSession(context: StepContext, { session }: SessionRef): Promise<Step<number>> {
  const { run } = context;
  const { assignment, turns, inheritedTurns, snapshot: started, ended } = sessionOf(run.events, session);
  const turn = done(Math.max(turns.length, inheritedTurns + 1));
  if (started || ended) return turn;
  if (!(await mayWork(context))) return hold;

  const agent = agentOf(run);
  const { sandbox, from } = assignment;
  const { died } = await withSandbox(context, { sandbox, session, snapshot: from, ...agent.needs }, async (open) => {
    // Every session has the first one's system prompt, whatever the agent has done to AGENTS.md since.
    const [first] = eventsOfType(run.events, 'session_started');
    const system = first ? first.system : await agent.systemPrompt(open.sandbox);
    const snapshot = from ?? (await open.workspace.capture(null).catch(blameTheTask));
    await run.appendWithSnapshot(`${session}/start`, () => [{ type: 'session_started', session, system, snapshot }]);
  });
  if (died) throw new FatalError('sandbox', `the sandbox failed before the agent began: ${died.message}`);
  return turn;
}

function blameTheTask(error: unknown): never {
  if (!(error instanceof SnapshotTooLargeError)) throw error;
  throw new FatalError('task', `the starting state is too large: ${error.message}`);
}
