import { nextLaunch } from '../../core/agents/launches.ts';
import { externalOf } from '../../core/agents/spec.ts';
import { openTurns } from '../../core/gateway/turns.ts';
import { done, hold, type SessionRef, type Step } from '../../core/steps.ts';
import { spentBudget } from '../../core/stopping.ts';
import { answerDeath, conclude } from '../agents/external/conclude.ts';
import { platformFor } from '../agents/external/install.ts';
import { launch } from '../agents/external/launch.ts';
import { endAgentProcesses, markFirstLaunch } from '../agents/external/processes.ts';
import { Stint } from '../agents/external/stint.ts';
import { watch } from '../agents/external/watch.ts';
import { FatalError, type StepContext } from '../context.ts';
import { Relay } from '../gateway/relay.ts';
import { mayWork } from '../places.ts';
import { reopenSandbox } from '../run-sandboxes.ts';
import { SandboxBrokenError } from '../sandbox/backend.ts';
import { recover } from '../setbacks.ts';
import { purposeOf } from './session-sandbox.ts';

/** All the turns of an external agent's session. It is launched as often as it takes, each time from what the log holds. */
export async function superviseAgent(context: StepContext, { session: id }: SessionRef): Promise<Step<null>> {
  const { run } = context;
  const agent = externalOf(run.definition.spec.agent);
  if (!agent) throw new Error('the run has no external agent');
  for (;;) {
    const stint = new Stint(context, id, agent);
    if (stint.session.ended) return done(null);
    if (context.isWindingDown()) return { status: 'retry', seconds: 1 };
    if (!(await mayWork(context))) return hold;
    // The calls of a reply that was paid for are still run.
    const stop = openTurns(stint.session).length === 0 && spentBudget(run, id);
    if (stop) await run.log.append([{ type: 'session_ended', session: id, ...stop }]);
    else {
      const later = await work(stint)
        .catch((error) => answerDeath(stint, error))
        .catch((error) => recover(stint.context, 'sandbox', error));
      if (later) return later;
    }
  }
}

/** One launch, to its end. It gives a step if the next is to wait. */
async function work(stint: Stint): Promise<Step<never> | null> {
  const { run, id, agent, session, context, stopwatch } = stint;
  const { stateful } = run.definition.provenance;
  const next = nextLaunch(run.events, session, agent);
  const open = await reopenSandbox(context, purposeOf(run, session));
  if (next.isRecovery) {
    await endAgentProcesses(open.held, id);
    if (session.snapshot && !stateful) await open.workspace.restore(session.snapshot);
  }
  await markFirstLaunch(open.held, id);

  const platform = await platformFor(context);
  const { relay, url } = await Relay.start(open.held.backend, open.sandbox.spec, platform).catch((error) => {
    const isUntouched = error instanceof SandboxBrokenError && next.from === 'start' && !next.isRecovery;
    throw isUntouched ? new FatalError('sandbox', error.message) : error;
  });
  try {
    const stage = { open, platform, relay, url };
    const launched = await launch(stint, stage, next);
    const end = await watch(stint, launched);
    return await stopwatch.while('held', () => conclude(stint, { ...stage, ...launched }, end));
  } finally {
    relay.close();
  }
}
