import { needsDocker } from '../checks/common.ts';
import { variablesOf } from '../compose/compose.ts';
import { type Access, type Environment, hasOwnImage, type Verifier } from './environment.ts';
import { type HostVariables, refuseVariable, resolveVariables } from './host-variables.ts';
import type { Task } from './task.ts';

export function verifiersOf({ verifier, steps }: Pick<Task, 'verifier' | 'steps'>): Verifier[] {
  return steps.length > 0 ? steps.map((step) => step.verifier) : [verifier];
}

export function environmentsOf(task: Pick<Task, 'environment' | 'verifier' | 'steps'>): Environment[] {
  return [task.environment, ...verifiersOf(task).flatMap(({ environment }) => environment ?? [])];
}

/** Whether what is graded may lie outside the workspace, where no snapshot has it. */
export function isStateful({ verifier, steps }: Pick<Task, 'verifier' | 'steps'>): boolean {
  return verifier.mode === 'shared' || steps.length > 0;
}

/** For refusing whatever would have to bring such a task's sandbox back from a snapshot. */
export function whyStateful(task: Task): string {
  const kind = task.steps.length > 0 ? 'has steps' : "is graded in the agent's own sandbox";
  return `task "${task.name}" ${kind}, so it keeps state that no snapshot holds`;
}

/** What the task asks for that only Docker gives, if anything. */
export function dockerNeedOf(task: Task): string | null {
  const environments = environmentsOf(task);
  const accesses: Access[] = [task.agent, ...task.steps.map(({ agent }) => agent), ...verifiersOf(task)];
  if (environments.some(hasOwnImage)) return 'has an image of its own';
  if (task.checks.some(needsDocker)) return 'has checks that run containers';
  if ([...environments, ...accesses].some(({ network }) => network === 'public')) return 'needs a network';
  const users = [...accesses, ...verifiersOf(task).flatMap(({ collect }) => collect)];
  return users.some(({ user }) => user !== null) ? 'names a user' : null;
}

/** Throws unless every host variable that a run would read is allowed, or has a default. */
export function requireHostVariables(task: Task, runsSolution: boolean, host: HostVariables): void {
  const environments = environmentsOf(task);
  const solution = runsSolution ? [{ env: task.solutionEnv }] : [];
  for (const { env } of [...environments, ...verifiersOf(task), ...solution]) resolveVariables(env, host);
  if (task.setup) resolveVariables(task.setup.env, host);
  for (const { compose, env } of environments) {
    for (const { name, hasDefault } of compose ? variablesOf(compose) : [])
      if (!hasDefault && !host.has(name) && !Object.hasOwn(env, name)) refuseVariable(name);
  }
}
