import { needsDocker } from '../checks/common.ts';
import type { Task } from './task.ts';
import { isStateful } from './task-needs.ts';

/*
 * A task that marks some checks as needing Docker says thereby that the others do not. Where there is no Docker, an agent
 * that costs nothing can still be tried against those.
 */

export function canRunInPart(task: Task): boolean {
  return task.checks.some(needsDocker) && !task.setup && !isStateful(task) && task.verifier.mode === 'fresh';
}

/** The task as bubblewrap can give it: on the host's tools, with no services. */
export function withoutDocker(task: Task): Task {
  if (!canRunInPart(task)) return task;
  const { environment, agent, verifier } = task;
  return {
    ...task,
    environment: { ...environment, image: null, builds: false, compose: null, healthcheck: null },
    agent: { ...agent, user: null },
    verifier: { ...verifier, user: null },
  };
}
