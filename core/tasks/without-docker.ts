import { needsDocker } from '../checks/common.ts';
import type { Task } from './task.ts';
import { dockerNeedOf, isStateful } from './task-needs.ts';

/*
 * A task that marks some checks as needing Docker says thereby that the others do not. Where there is no Docker, an agent
 * that costs nothing can still be tried against those.
 */

export function canRunInPart(task: Task): boolean {
  return task.checks.some(needsDocker) && !task.setup && !isStateful(task) && task.verifier.mode === 'fresh';
}

/** Whether it wants Docker only for the tools in its image, and takes the host's in their place. */
export function canUseHostTools(task: Task): boolean {
  return task.hostTools !== undefined && dockerNeedOf(withoutImage(task)) === null;
}

function withoutImage(task: Task): Task {
  return { ...task, environment: { ...task.environment, image: null, builds: false } };
}

/** The task as bubblewrap can give it: on the host's tools, with no services. */
export function withoutDocker(task: Task): Task {
  if (canUseHostTools(task)) return withoutImage(task);
  if (!canRunInPart(task)) return task;
  const { environment, agent, verifier } = task;
  return {
    ...task,
    environment: { ...environment, image: null, builds: false, compose: null, healthcheck: null },
    agent: { ...agent, user: null },
    verifier: { ...verifier, user: null },
  };
}
