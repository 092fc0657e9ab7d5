import { quote } from '../parse.ts';
import { sum } from '../statistics/summaries.ts';
import type { Design } from './design.ts';
import type { Slot } from './grid.ts';
import type { ArmSpec, Trainer } from './spec.ts';
import type { ExperimentStatus } from './status.ts';

/*
 * Round 0 is an arm's own model. An arm with a line of checkpoints runs everything again for each. The line is given,
 * or grows as the trainer answers, and a round's cells wait until its checkpoint is there.
 */

type Arms = Pick<Design, 'arms'>;

/** How many rounds an arm is to have after round 0. */
export function roundsOf({ reward, checkpoints = [] }: ArmSpec, trainer: Trainer | undefined): number {
  return Math.max(checkpoints.length, (reward && trainer?.rounds) || 0);
}

/** How many runs one task and repeat take. */
export function runsPerTask(arms: readonly { rounds?: number | undefined }[]): number {
  return sum(arms.map(({ rounds = 0 }) => rounds + 1));
}

export function armNamed({ arms }: Arms, name: string): Design['arms'][number] {
  const arm = arms.find((each) => each.name === name);
  if (!arm) throw new Error(`the experiment has no arm ${quote(name)}`);
  return arm;
}

/** The latest round whose model is known. */
export function readyRound(design: Arms, arm: string): number {
  return armNamed(design, arm).spec.checkpoints?.length ?? 0;
}

export function waitsForCheckpoint(design: Arms, { arm, round }: Slot): boolean {
  return round > 0 && round > readyRound(design, arm);
}

/** Runs of different checkpoints must not pool, so outside a study an arm is its last one. */
export function isLastRound(design: Arms, { arm, round }: Pick<Slot, 'arm' | 'round'>): boolean {
  return round === (armNamed(design, arm).rounds ?? 0);
}

/**
 * The arms whose next run waits for nothing but a checkpoint. `pending` has the cells that are under way, and the first
 * that wait. No training begins for a round that a pause, a pilot or a cap keeps from running.
 */
export function armsToTrain(design: Arms, status: ExperimentStatus, pending: readonly Slot[]): string[] {
  if (status.pause || status.halt) return [];
  const inOrder = pending.toSorted((a, b) => a.position - b.position);
  return design.arms.flatMap(({ name }) => {
    const next = inOrder.find(({ arm }) => arm === name);
    return next && next.group < status.admitted && waitsForCheckpoint(design, next) ? name : [];
  });
}

/** An arm's run spec in a round. */
export function specInRound({ reward: _, checkpoints = [], ...spec }: ArmSpec, round: number): ArmSpec {
  return round === 0 ? spec : { ...spec, model: checkpoints[round - 1] };
}
