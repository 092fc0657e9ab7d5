import { z } from 'zod';
import { hashOf } from '../fingerprint.ts';
import { mean, variance } from '../statistics/summaries.ts';
import type { TrainingResult } from './candidates.ts';

export const rewardSchema = z.enum(['verified', 'partial', 'format-only', 'random']);
export type Reward = z.infer<typeof rewardSchema>;

/** All that a reward is shown. Nothing in it depends on a held-out example. */
export interface Rewarded extends TrainingResult {
  seed: number;
  task: string;
  code: string;
}

const rewards: Record<Reward, (candidate: Rewarded) => number> = {
  verified: ({ passed, total }) => Number(passed === total),
  partial: ({ passed, total }) => passed / total,
  'format-only': ({ isWellFormed }) => Number(isWellFormed),
  random: ({ seed, task, code }) => Number.parseInt(hashOf([seed, task, code]).slice(0, 1), 16) % 2,
};

export function rewardOf(reward: Reward, candidate: Rewarded): number {
  return rewards[reward](candidate);
}

/** GRPO's: each reward's distance from its group's mean, in the sample's standard deviations. */
export function advantagesOf(group: readonly number[]): number[] {
  const [centre, deviation] = [mean(group), Math.sqrt(variance(group))];
  return group.map((reward) => (deviation > 0 ? (reward - centre) / deviation : 0));
}
