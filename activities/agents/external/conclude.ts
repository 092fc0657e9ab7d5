import { setTimeout as sleep } from 'node:timers/promises';
import { unreadNotes, without } from '../../../core/agents/launches.ts';
import { describeExit, type Exit, stopAtExit } from '../../../core/agents/outcome.ts';
import { eventsOfType, type NewEvent } from '../../../core/events.ts';
import { abandonedTurns, resultEvents } from '../../../core/gateway/turns.ts';
import type { Step } from '../../../core/steps.ts';
import { type Stop, secondsLeft, spentBudget } from '../../../core/stopping.ts';
import { diedNotice, stopAfterDeath } from '../../../core/turn-ending.ts';
import { withDeadline } from '../../awake-clock.ts';
import { FatalError } from '../../context.ts';
import type { Relay } from '../../gateway/relay.ts';
import { answerLoss, lossOf } from '../../run-sandboxes.ts';
import { SnapshotTooLargeError } from '../../snapshots/too-large.ts';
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
  // A stateful task is graded with the servers that its agent left running.
  const { stateful } = run.definition.provenance;
  try {
    // A call may stay at the provider for minutes, and nothing is to work on meanwhile.
    await gateway.keep();
    if (end.kind !== 'error' && !stateful) await endAgentProcesses(open.held, id);
  } finally {
    // What a stateful task's agent left is still at work, so there the budget of time still holds.
    const seconds = stateful ? secondsLeft(run, id) - stint.stopwatch.seconds : Number.POSITIVE_INFINITY;
    await withDeadline({ ms: seconds * 1000, what: 'the last calls' }, () => gateway.settle()).catch(() => {
      stint.cutOff();
      return gateway.settle();
    });
  }
  if (end.kind === 'error') throw end.error;

  const isAway = end.kind === 'exit' && stint.refusal?.kind === 'away' && !stint.spent;
  if (!exit || isAway) {
    if (stateful) await endAgentProcesses(open.held, id);
    await run.log.append([{ type: 'halted', session: id }]);
    return end.kind === 'halt' ? end.step : { status: 'retry', seconds: 1 };
  }

  if (!stint.spent) requireSetUp(stint, exit, end);
  const kept = await keeper.capture();
  const exited: NewEvent = { type: 'exited', session: id, ...exit, seconds: stint.stopwatch.lap(), ...kept };
  const stop =
    end.kind === 'stop' ? end.stop : (stint.spent ?? stopAtExit(stint.agent, stint.session, exit, stint.refusal));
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
function requireSetUp({ agent, cli, refusal, run }: Stint, exit: Exit, end: Ending): void {
  if (run.status.turn > 0) return;
  if (refusal?.kind === 'rejected') throw new FatalError('provider', refusal.message);
  if (cli && !refusal && end.kind === 'exit') {
    throw new FatalError('sandbox', `before its first model call, ${describeExit(agent, exit)}`);
  }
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
