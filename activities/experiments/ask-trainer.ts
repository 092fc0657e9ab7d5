import { InputError } from '../../core/errors.ts';
import type { Cell } from '../../core/experiments/cell.ts';
import { type Blueprint, withCheckpoint } from '../../core/experiments/design.ts';
import { armNamed, readyRound, specInRound } from '../../core/experiments/rounds.ts';
import type { ExperimentRecord } from '../../core/experiments/status.ts';
import {
  afterSetback,
  pauseForTrainer,
  type Setback,
  type TrainerAnswer,
  type Training,
  trainingOf,
  withTraining,
} from '../../core/experiments/training.ts';
import { formatBytes, limits } from '../../core/limits.ts';
import { quote } from '../../core/parse.ts';
import type { TrainingRef } from '../../core/steps.ts';
import { cellsOfRound } from '../../db/cells.ts';
import type { Database } from '../../db/database.ts';
import { insertBlueprints, withExperiment } from '../../db/experiments.ts';
import { readGroups } from '../../db/groups.ts';
import type { Dependencies } from '../context.ts';
import { postToTrainer } from './post-to-trainer.ts';

interface Owed {
  experiment: ExperimentRecord;
  training: Training;
  cells: Cell[];
}

/**
 * Asks once for the checkpoint that follows a round. Every ask has the same key and the same groups, and the answer is
 * stored in one transaction. So a crash at any point only means asking again.
 */
export async function askTrainer(dependencies: Dependencies, ref: TrainingRef): Promise<void> {
  const { db, experimentChanged } = dependencies;
  const owed = await withExperiment(db, ref.experimentId, (experiment, tx) => begin(tx, experiment, ref));
  if (owed) {
    const answer = await ask(dependencies, owed);
    const setback = answer.kind === 'trained' ? await adopt(dependencies, owed, answer.model) : answer;
    await withExperiment(db, ref.experimentId, (experiment) => {
      const training = trainingOf(experiment.status, ref.arm);
      if (setback && training?.round === ref.round)
        experiment.status = afterSetback(experiment.status, training, setback, new Date());
    });
  }
  experimentChanged(ref.experimentId);
}

/** Fixes which runs the trainer is given, since a retry could otherwise add to them between two asks. */
async function begin(tx: Database, experiment: ExperimentRecord, { arm, round }: TrainingRef): Promise<Owed | null> {
  const { id, design, status } = experiment;
  if (status.pause || status.halt || readyRound(design, arm) !== round) return null;
  const now = new Date();
  const all = await cellsOfRound(tx, id, { arm, round });
  const leftOut = all.flatMap(({ standing, position }) => (standing === 'scored' ? [] : position));
  const begun = trainingOf(status, arm);
  const last = begun?.last ?? all.at(-1)?.position ?? 0;
  const training = begun ?? { arm, round, last, leftOut, asks: 0, faults: 0, error: null, dueAt: now.toISOString() };
  const cells = all.filter(({ position }) => position <= last && !training.leftOut.includes(position));
  const cause = `none of its runs was scored; mend the cause, then: proctor experiments retry ${id}`;
  experiment.status =
    cells.length > 0 ? withTraining(status, arm, training) : pauseForTrainer(status, training, cause, now);
  return cells.length > 0 ? { experiment, training, cells } : null;
}

async function ask({ db, hostVariables }: Dependencies, { experiment, training, cells }: Owed): Promise<TrainerAnswer> {
  const { id, design } = experiment;
  const { arm, round } = training;
  if (!design.trainer) throw new Error(`experiment ${id} has no trainer`);
  const groups: object[] = [];
  let bytes = 0;
  for await (const group of readGroups(db, experiment, cells)) {
    groups.push(group);
    bytes += Buffer.byteLength(JSON.stringify(group));
    if (bytes > limits.trainingBytes)
      return { kind: 'failed', error: `its groups are over ${formatBytes(limits.trainingBytes)}`, mayPass: false };
  }
  const { spec } = armNamed(design, arm);
  const body = { experiment: id, arm, round, model: specInRound(spec, round).model, reward: spec.reward, groups };
  // An arm's name may hold what a header cannot.
  const key = `${id}-${design.arms.findIndex(({ name }) => name === arm)}-${round}`;
  return postToTrainer(design.trainer, hostVariables, key, body);
}

/** Stores the checkpoint with its runs' blueprints, or says why it cannot be run. */
async function adopt({ db, drawRound }: Dependencies, owed: Owed, model: string): Promise<Setback | null> {
  const { id, design } = owed.experiment;
  const { arm, round } = owed.training;
  try {
    const blueprints = await drawRound(design, { arm, round: round + 1, model });
    await withExperiment(db, id, async (experiment, tx) => {
      // If tasks were added meanwhile, the next ask draws theirs too.
      if (readyRound(experiment.design, arm) !== round || experiment.design.tasks.length !== blueprints.length) return;
      await insertBlueprints(tx, id, blueprints);
      experiment.design = withCheckpoint(experiment.design, blueprints[0] as Blueprint);
      experiment.status = withTraining(experiment.status, arm, null);
    });
    return null;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const cause = error.message.replace(/^experiment: (arm ".*?": )?/, '');
    return {
      kind: 'failed',
      error: `the trainer gave the model ${quote(model)}, which cannot be run: ${cause}`,
      mayPass: false,
    };
  }
}
