import { defineRegrade } from '../../core/define-run.ts';
import { ConflictError, InputError } from '../../core/errors.ts';
import { eventsOfType, type NewEvent } from '../../core/events.ts';
import { hashOf } from '../../core/fingerprint.ts';
import { plannedSnapshot } from '../../core/gradings.ts';
import { sandboxChoiceOf } from '../../core/run.ts';
import type { Task } from '../../core/tasks/task.ts';
import { isStateful, whyStateful } from '../../core/tasks/task-needs.ts';
import { RunLog } from '../../db/run-log.ts';
import { getRun } from '../../db/runs.ts';
import { getTask } from '../../db/tasks.ts';
import type { Services } from '../services.ts';
import { chooseSandbox, type NewRun, newIdentity } from './resolve.ts';

export interface Regrading {
  /** A corrected task, by name or digest. */
  task?: string | undefined;
  /** Earlier snapshots, to grade as well as the last. */
  others?: string[];
}

/** A new run that asks no model, and only grades its parent's work. */
export async function resolveRegrade(
  services: Services,
  id: string,
  { task: name, others = [] }: Regrading,
): Promise<NewRun> {
  const { db } = services;
  const { definition: parent, status } = await getRun(db, id);
  const original = await getTask(db, parent.task.digest);
  const task = name === undefined ? original : await getTask(db, name);
  const stateful = [original, task].find(isStateful);
  if (stateful) throw new InputError(`${whyStateful(stateful)}, and its runs cannot be graded again`);
  if (!status.outcome) throw new ConflictError(`run ${id} has not ended; wait for it with: proctor show ${id} --wait`);
  if (!status.snapshots) throw new ConflictError(`run ${id} has no snapshot to grade`);
  if (task.workspaceDigest !== original.workspaceDigest) {
    throw new InputError(
      `task "${task.name}" starts from other files than run ${id} did, so it is not the task that the agent worked on; ` +
        'put corrected tests in tests/, or in tests/workspace/ to lay them over the working directory',
    );
  }

  const before = sandboxChoiceOf(parent, status);
  const now = await chooseSandbox(services, task, { backend: before.backend, agent: 'nothing' });
  const { image, imageId } = imageRecipeOf(task) === imageRecipeOf(original) ? before : now;
  const identity = newIdentity(services);
  const events = await RunLog.readEvents(db, id);
  const isCollectedAlike = collectionOf(task) === collectionOf(original);
  const planned = plannedSnapshot({ events, status }) ?? undefined;
  const first: NewEvent[] = [
    { type: 'regrading', snapshots: status.snapshots, others, planned, before: status.checks },
    ...(isCollectedAlike ? eventsOfType(events, 'collected') : []),
  ];
  return {
    definition: defineRegrade(parent, task, { ...now, image, imageId }, identity),
    log: first.map((event, index) => ({
      key: null,
      event: { ...event, seq: index + 1, at: identity.now.toISOString() },
    })),
  };
}

function imageRecipeOf({ environment: { image, builds, compose } }: Task): string {
  return hashOf([image, builds, compose]);
}

function collectionOf({ verifier: { mode, artifacts, collect } }: Task): string {
  return hashOf([mode, artifacts, collect]);
}
