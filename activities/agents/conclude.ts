import { setTimeout as sleep } from 'node:timers/promises';
import { unreadNotes, without } from '../../core/agents/launches.ts';
import { describeExit, type Exit, stopAtExit } from '../../core/agents/outcome.ts';
import { eventsOfType, type NewEvent } from '../../core/events.ts';
import { abandonedTurns, resultEvents } from '../../core/gateway/turns.ts';
import type { Step } from '../../core/steps.ts';
import { type Stop, spentBudget } from '../../core/stopping.ts';
import { diedNotice, stopAfterDeath } from '../../core/turn-ending.ts';
import { FatalError } from '../context.ts';
import type { Relay } from '../gateway/relay.ts';
import { answerLoss, lossOf } from '../run-sandboxes.ts';
import { SnapshotTooLargeError } from '../snapshots/workspace.ts';
import type { Launched, Stage } from './launch.ts';
import { endAgentProcesses } from './processes.ts';
import type { Ending, Stint } from './stint.ts';

/** A little more than the relay gives the agent between asking it to stop and killing it. */
const stoppingMs = 3000;

/** Records how a launch ended. It gives a step if the next is to wait. */
export async function conclude(stint: Stint, launched: Stage & Launched, end: Ending): Promise<Step<never> | null> {
  const { run, id } = stint;
  const { open, relay, gateway, keeper } = launched;
  const exit = end.kind === 'stop' ? await askToStop(relay) : end.kind === 'exit' ? end.exit : null;
  relay.close();
  await gateway.settle();
  if (end.kind === 'error') throw end.error;

  const isAway = end.kind === 'exit' && stint.refusal?.kind === 'away' && !stint.spent;
  // A stateful task is graded with the servers that its agent left running.
  if (!exit || isAway || !run.definition.provenance.stateful) await endAgentProcesses(open.held, id);
  if (!exit || isAway) {
    await run.log.append([{ type: 'halted', session: id }]);
    return end.kind === 'halt' ? end.step : { status: 'retry', seconds: 1 };
  }

  const kept = await keeper.capture();
  const exited: NewEvent = { type: 'exited', session: id, ...exit, seconds: stint.stopwatch.lap(), ...kept };
  const stop = end.kind === 'stop' ? end.stop : (stint.spent ?? ownStop(stint, exit));
  // An operator's message that came during the last turn earns a CLI one more launch.
  const hasMail = (): boolean =>
    without(unreadNotes(stint.session), launched.mailbox.opening).some(({ seq }) => seq !== undefined);
  const goesOn = (): boolean =>
    stop.stopReason === 'done' && kept.saved !== undefined && hasMail() && !spentBudget(run, id);
  await run.appendWithSnapshot(`${launchKey(stint)}/exit`, () => [
    ...resultEvents(abandonedTurns(stint.session), kept, 0),
    exited,
    ...(goesOn() ? [] : ending(stint, stop)),
  ]);
  return null;
}

function askToStop(relay: Relay): Promise<Exit> {
  const killed: Exit = { exitCode: null, output: '' };
  relay.send({ type: 'stop' });
  return Promise.race([relay.exit.catch(() => killed), sleep(stoppingMs, killed, { ref: false })]);
}

/** An agent that never had a reply is set up wrongly, and a score would say nothing of it. */
function ownStop({ agent, cli, session, refusal, run }: Stint, exit: Exit): Stop {
  if (run.status.turn === 0 && refusal?.kind === 'rejected') throw new FatalError('provider', refusal.message);
  if (run.status.turn === 0 && cli && !refusal) {
    throw new FatalError('sandbox', `before its first model call, ${describeExit(agent, exit)}`);
  }
  return stopAtExit(agent, session, exit, refusal);
}

/** Whatever the agent did since its last turn is undone with the sandbox. If that was its own doing, no reply is replayed. */
export async function answerDeath(stint: Stint, error: unknown): Promise<null> {
  const { run, context, session, stopwatch } = stint;
  const isTooLarge = error instanceof SnapshotTooLargeError;
  const lost = isTooLarge
    ? lossOf(context, session.assignment, { byAgent: true, message: error.message })
    : await answerLoss(context, session.assignment, error);
  if (!lost || !session.snapshot) return null;
  const stop: Stop | null = isTooLarge ? { stopReason: 'limit', detail: error.message } : stopAfterDeath(run, session);
  const undone = resultEvents(abandonedTurns(session, diedNotice), { snapshot: session.snapshot }, stopwatch.lap());
  await run.log.append([...undone, lost, ...(stop ? ending(stint, stop) : [])], {
    key: `${launchKey(stint)}/death/${lost.generation}`,
  });
  return null;
}

/** Launches are counted on in a fork or a retry, whose log begins with its parent's keys. Events and sandboxes are not. */
function launchKey({ id, run }: Stint): string {
  return `${id}/launch/${eventsOfType(run.events, 'launched').length}`;
}

function ending({ id }: Stint, stop: Stop): NewEvent[] {
  return [{ type: 'session_ended', session: id, ...stop }];
}
