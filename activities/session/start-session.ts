import { externalOf } from '../../core/agents/spec.ts';
import { eventsOfType, type NewEvent } from '../../core/events.ts';
import { sessionOf } from '../../core/session.ts';
import { done, hold, type SessionRef, type Step } from '../../core/steps.ts';
import { stepOf } from '../../core/tasks/task-steps.ts';
import { agentOf } from '../agents/index.ts';
import { FatalError, type StepContext } from '../context.ts';
import { mayWork } from '../places.ts';
import { withSandbox } from '../run-sandboxes.ts';
import { SnapshotTooLargeError } from '../snapshots/too-large.ts';
import { inheritWork } from './inherit-work.ts';
import { capture, purposeOf } from './session-sandbox.ts';
import { startStep } from './start-step.ts';

/**
 * Readies the sandbox, and for the run's first session takes the first snapshot. Gives the turn to go on from, unless
 * the agent takes its turns by itself.
 */
export async function startSession(
  context: StepContext,
  { session: id }: SessionRef,
): Promise<Step<number | 'external'>> {
  const { run } = context;
  const session = sessionOf(run.events, id);
  const { assignment, turns, inheritedTurns } = session;
  const isExternal = externalOf(run.definition.spec.agent) !== null;
  const turn = done(isExternal ? 'external' : Math.max(turns.length, inheritedTurns + 1));
  if (session.snapshot || session.ended) return turn;
  if (!(await mayWork(context))) return hold;

  const { from } = assignment;
  const key = `${id}/start`;
  const step = assignment.kind === 'step' ? stepOf(run.task, assignment) : undefined;
  const purpose = purposeOf(run, session);
  // A step is readied on the environment's network. The agent's own holds from its first command.
  if (step) purpose.access = { ...purpose.access, network: run.task.environment.network };
  const { died, value: obstacle } = await withSandbox(context, purpose, async (open) => {
    const problem = step && (await startStep(context, open, purpose, step));
    if (problem) return problem;
    // Every session has the first one's system prompt, whatever the agent has done to AGENTS.md since.
    const [first] = eventsOfType(run.events, 'session_started');
    const system =
      first || isExternal ? (first?.system ?? null) : await agentOf(run, assignment).systemPrompt(open.sandbox);
    const own = from && !step ? from : await capture(run, open.workspace, from).catch(blameTheTask);
    const inherited = first ? null : await inheritWork(run, open.workspace, own);
    const started: NewEvent = { type: 'session_started', session: id, system, snapshot: inherited?.snapshot ?? own };
    await run.appendWithSnapshot(key, () => (inherited ? [inherited, started] : [started]));
  });

  const detail = died?.message ?? obstacle;
  if (!detail) return turn;
  if (!step || !from) {
    throw died
      ? new FatalError('sandbox', `the sandbox failed before the agent began: ${detail}`)
      : new FatalError('task', `the first step could not start: ${detail}`);
  }
  // The agent's work in an earlier step may be the cause, so this is no fault of the infrastructure.
  const ending: NewEvent = { type: 'session_ended', session: id, stopReason: 'blocked', detail };
  await run.log.append([{ type: 'step_failed', step: step.name, detail }, ending], { key });
  return turn;
}

function blameTheTask(error: unknown): never {
  if (!(error instanceof SnapshotTooLargeError)) throw error;
  throw new FatalError('task', `the starting state is too large: ${error.message}; see [proctor] ignore`);
}
