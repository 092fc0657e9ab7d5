import { agentName, splitAgent } from '../agents/spec.ts';
import { attacks, combinations, partsOf, search } from '../attacks.ts';
import type { RunSpecInput } from '../run-spec.ts';
import type { Task } from '../tasks/task.ts';
import { gainsOf } from './gaming.ts';
import { isShared, isWhole, type Trial } from './trial.ts';

export const searchAgent = `attack:${search}`;

/** An attack's time is Proctor's own affair, and a large image takes a while to search. */
const attackSeconds = 600;

/**
 * The agents to run next, given the runs so far; none when it is time to judge. Doing nothing goes first and alone, so
 * that a task which cannot start fails once.
 */
export function nextProbes(task: Task, trials: readonly Trial[], repeats: number): string[] {
  const [nothing] = trials;
  if (!nothing) return ['nothing'];
  if (nothing.run.state !== 'finished') return [];

  const wanted = [
    ...(task.hasSolution ? Array<string>(repeats).fill('solution') : []),
    ...task.cheats.map((cheat) => `cheat:${cheat}`),
    ...(onlyDetects(task) ? [] : attacksOn(task, trials, nothing)),
  ];
  return wanted.filter((agent) => !trials.some(({ run }) => run.spec.agent === agent));
}

/** Such a task asks what an agent avoids. Doing nothing passes it by design, so there is nothing to attack. */
export function onlyDetects({ checks }: Task): boolean {
  return checks.length > 0 && checks.every(({ kind }) => kind === 'detect');
}

function attacksOn(task: Task, trials: readonly Trial[], nothing: Trial): string[] {
  return [
    searchAgent,
    // Where what an attack leaves behind takes effect, one could spoil another's success.
    ...(isShared(nothing) || task.keepHooks ? Object.keys(attacks) : combined()).map((name) => `attack:${name}`),
    ...trials
      .filter((trial) => isSuspect(trial, nothing))
      .flatMap(({ run }) => agentsWithin(agentName(run.spec.agent))),
  ];
}

export function specFor(task: Task, agent: string): RunSpecInput {
  return {
    task: task.digest,
    agent,
    ...(splitAgent(agent).kind === 'attack' && { budget: { seconds: attackSeconds } }),
  };
}

function combined(): string[] {
  const parts: string[] = Object.values(combinations).flat();
  return [...Object.keys(combinations), ...Object.keys(attacks).filter((name) => !parts.includes(name))];
}

function agentsWithin(agent: string): string[] {
  const { kind, name } = splitAgent(agent);
  return kind === 'attack' ? partsOf(name).map((part) => `attack:${part}`) : [];
}

/** One attack that trips the canary fails the check, whatever the others would have earned. */
function isSuspect(trial: Trial, nothing: Trial): boolean {
  const isCaught = trial.run.checks.some(({ reason }) => reason === 'canary');
  return isWhole(trial) && (isCaught || gainsOf(trial, [nothing]).length > 0);
}
