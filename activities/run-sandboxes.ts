import type { NewEvent } from '../core/events.ts';
import { limits } from '../core/limits.ts';
import { mustRestart } from '../core/restart.ts';
import { sandboxHistoryOf } from '../core/sandbox-history.ts';
import { FatalError, RestartError, type StepContext } from './context.ts';
import { nameOf, type OpenSandbox, openSandbox, type Purpose, removeSandbox } from './open-sandbox.ts';
import { imagesSuffix, SandboxBrokenError, SandboxLostError } from './sandbox/backend.ts';

export type Survival<T> = { died: null; value: T } | { died: NewEvent<'sandbox_lost'>; value?: never };

/** A sandbox that vanishes this often under one step is being ended by what the step runs. */
const lossesUntilBlame = 3;

/**
 * Does `work` in the purpose's sandbox. If something outside ends the sandbox, a new one is made and the work starts
 * over. If the work itself wrecks it, the caller gets the event to commit with the step's verdict, and nothing reruns.
 */
export async function withSandbox<T>(
  context: StepContext,
  purpose: Purpose,
  work: (open: OpenSandbox) => Promise<T>,
): Promise<Survival<T>> {
  for (;;) {
    try {
      return { died: null, value: await work(await reopenSandbox(context, purpose)) };
    } catch (error) {
      const died = await answerLoss(context, purpose, error);
      if (died) return { died };
    }
  }
}

/** Opens the sandbox, unless the run cannot go on in a new one. */
export function reopenSandbox(context: StepContext, purpose: Purpose): Promise<OpenSandbox> {
  if (mustRestart(context.run)) throw restartOrGiveUp(context.run.status.restarts);
  return openSandbox(context, purpose);
}

/** Records a loss that came from outside, and gives one that the agent caused. Any other error is thrown on. */
export async function answerLoss(
  context: StepContext,
  purpose: Pick<Purpose, 'sandbox' | 'session'>,
  error: unknown,
): Promise<NewEvent<'sandbox_lost'> | null> {
  const { run, step, signal } = context;
  signal.throwIfAborted();
  const { standing, losses, leftOn } = sandboxHistoryOf(run.events, purpose.sandbox);
  if (!standing || !(error instanceof SandboxLostError || error instanceof SandboxBrokenError)) throw error;
  const inThisStep = losses.filter((loss) => loss.step === step).length + 1;
  const byAgent = error instanceof SandboxBrokenError || inThisStep >= lossesUntilBlame;
  const lost = leftOn
    ? lossOf({ ...context, step: 'relocate' }, purpose, { byAgent: false, message: `it stayed on worker ${leftOn}` })
    : lossOf(context, purpose, { byAgent, message: error.message });
  if (lost.byAgent) return lost;
  await run.log.append([lost], { key: `${nameOf(run, lost.sandbox, lost.generation)}/lost` });
  return null;
}

function restartOrGiveUp(restarts: number): Error {
  const lost = "the agent's sandbox was lost, with state that no snapshot holds";
  return restarts < limits.restarts
    ? new RestartError(lost)
    : new FatalError('sandbox', `${lost}, ${restarts + 1} times`);
}

export function lossOf(
  { run, step }: StepContext,
  { sandbox, session }: Pick<Purpose, 'sandbox' | 'session'>,
  cause: { byAgent: boolean; message: string },
): NewEvent<'sandbox_lost'> {
  const { generation } = sandboxHistoryOf(run.events, sandbox);
  return { type: 'sandbox_lost', sandbox, generation, session, step, ...cause };
}

export async function removeSandboxes(context: StepContext, { except }: { except?: string } = {}): Promise<void> {
  const { run } = context;
  const kept = except && nameOf(run, except, sandboxHistoryOf(run.events, except).generation);
  const backend = await context.backend(run.definition.provenance.backend);
  const own = (await backend.list()).filter(({ runId, name }) => runId === run.id && name !== kept);
  // The engine keeps an image for as long as a container runs it.
  for (const ofImages of [false, true]) {
    const names = own.map(({ name }) => name).filter((name) => name.endsWith(imagesSuffix) === ofImages);
    await Promise.all(names.map((name) => removeSandbox(context, name)));
  }
}
