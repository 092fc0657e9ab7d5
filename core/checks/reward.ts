import { z } from 'zod';
import { text } from '../tasks/task-fields.ts';
import { commonFields, commonKeys, runFields, runKeys } from './common.ts';

/** Harbor has bash execute the file, so that a `#!` line is honoured and a file without one is a bash script. */
export const defaultRewardCommand = 'bash -c /tests/test.sh';

const kind = z.literal('reward');

export const rewardTable = z.strictObject({
  kind,
  ...commonKeys,
  ...runKeys,
  run: text.default(defaultRewardCommand),
  reward_key: text.optional(),
});

export const rewardCheck = z.object({
  kind,
  ...commonFields,
  ...runFields,
  rewardKey: z.string().optional().describe('Which number of reward.json counts'),
});
