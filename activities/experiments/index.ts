import type { Command } from '../../core/experiments/status.ts';
import type { ExperimentRef, Orders, TrainingRef } from '../../core/steps.ts';
import { commandExperiment } from '../../db/experiments.ts';
import { heartbeating } from '../attempts.ts';
import type { Dependencies } from '../context.ts';
import { advanceExperiment } from './advance.ts';
import { askTrainer } from './ask-trainer.ts';

export interface ExperimentActivities {
  advanceExperiment(ref: ExperimentRef): Promise<Orders | null>;
  commandExperiment(input: ExperimentRef & { command: Command }): Promise<void>;
  askTrainer(ref: TrainingRef): Promise<void>;
}

export function experimentActivities(dependencies: Dependencies): ExperimentActivities {
  const { db } = dependencies;
  return {
    askTrainer: (ref) => heartbeating(() => askTrainer(dependencies, ref)),
    advanceExperiment: (ref) => heartbeating(() => advanceExperiment(db, ref)),
    commandExperiment: ({ experimentId, command }) => heartbeating(() => commandExperiment(db, experimentId, command)),
  };
}
