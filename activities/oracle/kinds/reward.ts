import { readReward, rewardPaths, rewardsIn } from '../../../core/reports/reward.ts';
import type { Grade } from '../grader.ts';

/** As in Harbor, the script's exit code counts for nothing. */
export const gradeReward: Grade<'reward'> = (check, grader) =>
  grader.run(check, [rewardPaths.json, rewardPaths.text], ({ files: [json = null, text = null] }) => {
    const read = readReward({ json, text, key: check.rewardKey });
    const rewards = rewardsIn({ json, text });
    if ('problem' in read) return { status: 'FAIL', detail: read.problem, rewards };
    return {
      status: read.reward === 1 ? 'PASS' : 'FAIL',
      detail: `reward ${read.reward}`,
      share: read.reward,
      rewards,
    };
  });
