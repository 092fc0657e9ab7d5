import type { Command } from '../../core/experiments/status.ts';
import type { ExperimentRef, Orders } from '../../core/steps.ts';
import { commandExperiment } from '../../db/experiments.ts';
import { heartbeating } from '../attempts.ts';
import type { Dependencies } from '../context.ts';
import { advanceExperiment } from './advance.ts';

export interface ExperimentActivities {
  advanceExperiment(ref: ExperimentRef): Promise<Orders | null>;
  commandExperiment(input: ExperimentRef & { command: Command }): Promise<void>;
}

export function experimentActivities({ db }: Dependencies): ExperimentActivities {
  return {
    advanceExperiment: (ref) => heartbeating(() => advanceExperiment(db, ref)),
    commandExperiment: ({ experimentId, command }) => heartbeating(() => commandExperiment(db, experimentId, command)),
  };
}
