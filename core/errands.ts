import type { AgentSpec } from './agents/spec.ts';
import type { ChosenModel } from './define-run.ts';
import { InputError, messageOf, UnavailableError } from './errors.ts';
import type { PreflightCheck } from './preflight.ts';
import type { BackendName, SandboxChoice } from './run.ts';
import type { Task } from './tasks/task.ts';

export interface SandboxRequest {
  agent: AgentSpec;
  /** For a run that must have its parent's. */
  backend?: BackendName;
}

export interface PreflightSubjects {
  model: ChosenModel | null;
  agent?: AgentSpec;
  task?: Task;
}

/** What only a machine that runs sandboxes can say. */
export interface Machine {
  /** Refuses a task that no backend there can run, whose image cannot run the agent, or that reads a host variable which it may not. */
  chooseSandboxes(tasks: readonly Task[], request: SandboxRequest): Promise<SandboxChoice[]>;
  inspect(subjects: PreflightSubjects): Promise<PreflightCheck[]>;
}

/** What the API asks of a worker in another process. Tasks go by their digests. */
export interface Errands {
  chooseSandboxes(input: { tasks: string[]; request: SandboxRequest }): Promise<Settled<SandboxChoice[]>>;
  inspect(input: Omit<PreflightSubjects, 'task'> & { task?: string }): Promise<Settled<PreflightCheck[]>>;
  pruneImages(input: { before: string; dryRun: boolean }): Promise<Settled<string[]>>;
}

export type Answers = {
  [Name in keyof Errands]: Extract<Awaited<ReturnType<Errands[Name]>>, { value: unknown }>['value'];
};

/** A failure is an answer too, which Temporal is not to try again. */
export type Settled<Value> = { value: Value } | { failure: string; isInputs: boolean };

export function settled<Value>(work: () => Promise<Value>): Promise<Settled<Value>> {
  return work().then(
    (value) => ({ value }),
    (error) => ({ failure: messageOf(error), isInputs: error instanceof InputError }),
  );
}

export function unsettled<Value>(answer: Settled<Value>): Value {
  if ('value' in answer) return answer.value;
  throw answer.isInputs ? new InputError(answer.failure) : new UnavailableError(answer.failure);
}

/** Without the user's files and variables, which no errand needs and no history should hold. */
export function bareAgent(agent: AgentSpec): AgentSpec {
  if (typeof agent === 'string') return agent;
  return 'name' in agent ? { name: agent.name, version: agent.version } : { command: 'true', folder: agent.folder };
}
