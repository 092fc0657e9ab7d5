import { defineRun } from '../../core/define-run.ts';
import { ConflictError, InputError } from '../../core/errors.ts';
import { eventsOfType } from '../../core/events.ts';
import { type ForkRequest, forkLog } from '../../core/fork.ts';
import { rescueOwed } from '../../core/harness/rescue.ts';
import { type RunRecord, sandboxChoiceOf } from '../../core/run.ts';
import { applyEvent, initialStatus } from '../../core/run-status.ts';
import { latestOf } from '../../core/session-status.ts';
import { spentBudget } from '../../core/stopping.ts';
import { isStateful, whyStateful } from '../../core/tasks/task-needs.ts';
import { RunLog } from '../../db/run-log.ts';
import { getRun } from '../../db/runs.ts';
import { getTask } from '../../db/tasks.ts';
import { chooseModels } from '../choose-model.ts';
import { requireAgentFolder } from '../require-agent-folder.ts';
import type { Services } from '../services.ts';
import { type NewRun, newIdentity } from './resolve.ts';

/** A new run that has its parent's spec, sandbox image and prompts, and its work as far as a turn. */
export async function resolveFork(services: Services, id: string, request: ForkRequest): Promise<NewRun> {
  const { turn, message } = request;
  const { definition: parent, status } = await getRun(services.db, id);
  if (parent.spec.model === undefined || parent.parent?.kind === 'regrade') {
    throw new InputError(`run ${id} had no conversation with a model, so there is nothing to fork`);
  }
  const task = await getTask(services.db, parent.task.digest);
  if (isStateful(task)) throw new InputError(`${whyStateful(task)}, and its runs cannot be forked`);
  await requireAgentFolder(services, parent.spec.agent);
  const spec = { ...parent.spec, model: request.model ?? parent.spec.model };
  const identity = newIdentity(services);
  const definition = defineRun({
    ...identity,
    spec,
    task,
    ...(await chooseModels(services, spec)),
    sandbox: sandboxChoiceOf(parent, status),
    origin: { parent: { id, kind: 'fork', turn }, prompts: parent.prompts, message },
  });
  const changesModel = definition.spec.model !== parent.spec.model;
  const log = forkLog(await RunLog.read(services.db, id), {
    parent: id,
    turn,
    message,
    changesModel,
    now: identity.now,
  });

  const events = log.map(({ event }) => event);
  if (message)
    refuseUnreadMessage({ definition, task, events, status: events.reduce(applyEvent, initialStatus) }, turn);
  return { definition, log };
}

function refuseUnreadMessage(fork: RunRecord, turn: number): void {
  const { to } = eventsOfType(fork.events, 'intervention').at(-1) ?? {};
  const session = to ? latestOf(fork.status.sessions, to) : undefined;
  const stop = session && spentBudget(fork, session.id);
  if (stop && !rescueOwed(fork, { ...session, stopReason: stop.stopReason })) {
    throw new ConflictError(
      `after turn ${turn} ${stop.detail}, so no turn could read the message; fork from an earlier one`,
    );
  }
}
