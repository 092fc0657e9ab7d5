/** What workflows and activities say to each other: ids and counters only, because all of it enters the history. */

export interface RunRef {
  runId: string;
}

export interface RunInput extends RunRef {
  /** The workflow is only to end the run. A cancellation that followed its start could be lost in a crash. */
  cancelled?: true;
}

export interface Ending extends RunRef {
  cancelled: boolean;
}

export interface SessionRef extends RunRef {
  session: string;
}

export interface TurnRef extends SessionRef {
  turn: number;
}

export interface WaveRef extends RunRef {
  wave: number;
}

/** Without a snapshot, it is the run's last that is graded, for its score. */
export interface CheckRef extends RunRef {
  snapshot?: string;
  check: string;
}

export interface ExperimentRef {
  experimentId: string;
}

/** `round` is the one that the arm has finished. */
export interface TrainingRef extends ExperimentRef {
  arm: string;
  round: number;
}

export interface ScheduleRef {
  schedule: string;
}

/** A night has the id of its workflow. */
export interface NightRef {
  nightId: string;
}

/** What an experiment's workflow is to do with runs, by their ids, before it asks again. */
export interface Orders {
  start: string[];
  /** Those that are paused while the experiment is not, or the other way round. */
  align: string[];
  cancel: string[];
  /** The checkpoints that the trainer is to be asked for. */
  train: TrainingRef[];
  restSeconds: number;
}

/** A step either has its value, or tells the workflow when to ask again. */
export type Step<Value> =
  | { status: 'done'; value: Value }
  /** The run is paused or has no place. A `wake` signal says when that may have changed. */
  | { status: 'hold' }
  | { status: 'retry'; seconds: number };

/** Whether a session goes on after a step, and whether something else must come first. */
export type Progress = 'continue' | 'compact' | 'judge' | 'ended';

/** The turn that a session has got to, and what follows it. */
export interface Turns {
  turn: number;
  next: Progress;
}

export function done<const Value>(value: Value): Step<Value> {
  return { status: 'done', value };
}

export const hold: Step<never> = { status: 'hold' };

/** Installations that share a Temporal namespace must not take each other's work. */
export function runQueue(installation: string): string {
  return `proctor-${installation}`;
}

/** The queue of the one worker that holds a run's sandboxes. */
export function workerQueue(worker: string): string {
  return `proctor-worker-${worker}`;
}

/** How long a workflow task that a dying worker took with it stays lost. The default of 10 s would slow recovery. */
export const workflowTaskTimeout = '4s';

/** The type of the failure by which a step says that its run must begin again. */
export const restartFailure = 'RestartError';
