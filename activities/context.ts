import type { Machine } from '../core/errands.ts';
import type { RunError, RunEvent } from '../core/events.ts';
import type { Blueprint, Design } from '../core/experiments/design.ts';
import type { ExperimentSpec } from '../core/experiments/spec.ts';
import type { BackendName } from '../core/run.ts';
import { restartFailure } from '../core/steps.ts';
import type { HostVariables } from '../core/tasks/host-variables.ts';
import type { Database } from '../db/database.ts';
import type { ProviderRegistry } from '../db/providers.ts';
import type { Sealer } from '../db/sealing.ts';
import type { Toolkit } from './agents/external/toolkit.ts';
import type { ProviderSlots } from './models/provider-slots.ts';
import type { OpenRun } from './open-run.ts';
import type { Backend } from './sandbox/backend.ts';

/** Hears what the worker does, for its log and its metrics. */
export interface Watcher {
  wrote(runId: string, event: RunEvent): void;
  /** Gives what to call at the step's end. */
  began(step: string): () => void;
}

/** What a worker gives its activities. */
export interface Dependencies {
  db: Database;
  worker: string;
  providers: ProviderRegistry;
  slots: ProviderSlots;
  backend(name: BackendName): Promise<Backend>;
  machine: Machine;
  watcher: Watcher;
  hostVariables: HostVariables;
  toolkit: Toolkit;
  /** Where snapshots are cached while their run is open. */
  snapshotsFolder: string;
  /** Called when a place may have come free, or a run has come to want one. */
  placesChanged(): void;
  /** Called when an experiment may have something to do. */
  experimentChanged(id: string): void;
  /** Gives the experiment's id. The same key and request are carried out once. */
  submitExperiment(request: { spec: ExperimentSpec; schedule: string }, idempotencyKey: string): Promise<string>;
  /** Resolves an arm's runs of every task on a new checkpoint. Throws an `InputError` if that cannot be run. */
  drawRound(design: Design, checkpoint: { arm: string; round: number; model: string }): Promise<Blueprint[]>;
  /** Opens a webhook's URL. */
  sealer: Sealer | null;
}

/** What each step of a run works with. */
export interface StepContext extends Dependencies {
  /** With its log freshly read. */
  run: OpenRun;
  /** Names the step in the log, the same on every attempt. */
  step: string;
  /** Aborts when the run is cancelled or moved or the worker stops, and not when an attempt merely times out. */
  signal: AbortSignal;
  /** Whether the worker is stopping, and waits only for model calls that have been sent. */
  isWindingDown(): boolean;
}

/** A failure of infrastructure that trying again cannot mend. */
export class FatalError extends Error {
  override readonly name: string = 'FatalError';

  constructor(
    readonly source: RunError['source'],
    message: string,
  ) {
    super(message);
  }
}

/** Ends every workflow of the run, which then begins again. */
export class RestartError extends Error {
  override readonly name: string = restartFailure;
}
