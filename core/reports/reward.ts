import { z } from 'zod';
import { quote } from '../parse.ts';

export const rewardPaths = { json: '/logs/verifier/reward.json', text: '/logs/verifier/reward.txt' } as const;

/** The bytes of each reward file, or null where it is absent. */
export interface RewardFiles {
  json: Uint8Array | null;
  text: Uint8Array | null;
  key?: string | undefined;
}

export type Reward = { reward: number } | { problem: string };

const rewardTableSchema = z.record(z.string(), z.unknown());

// Number() alone would also take "0x1" and "0b1".
const decimal = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

/** Every number in the reward file, by its key; undefined if there is none. */
export function rewardsIn({ json, text }: RewardFiles): Record<string, number> | undefined {
  const content = new TextDecoder().decode(json ?? text ?? undefined).trim();
  if (!json) return decimal.test(content) ? { reward: Number(content) } : undefined;
  try {
    return z.record(z.string(), z.number()).parse(JSON.parse(content));
  } catch {
    return undefined;
  }
}

/** Reads Harbor's reward files. As in Harbor, reward.json wins over reward.txt even when it is broken. */
export function readReward({ json, text, key }: RewardFiles): Reward {
  const bytes = json ?? text;
  if (bytes === null) return { problem: `no reward: neither ${rewardPaths.json} nor ${rewardPaths.text} was written` };

  const content = new TextDecoder().decode(bytes).trim();
  if (content === '') return { problem: `${json ? rewardPaths.json : rewardPaths.text} is empty` };
  return json ? fromJson(content, key) : fromText(content, key);
}

function fromText(content: string, key = 'reward'): Reward {
  if (key !== 'reward') return { problem: `no reward ${quote(key)}: ${rewardPaths.json} was not written` };
  if (!decimal.test(content)) return { problem: `${rewardPaths.text} is not a number: ${quote(content)}` };
  return asFraction(Number(content), rewardPaths.text);
}

function fromJson(content: string, key: string | undefined): Reward {
  let table: Record<string, unknown>;
  try {
    table = rewardTableSchema.parse(JSON.parse(content));
  } catch {
    return { problem: `${rewardPaths.json} is not a JSON object of names and numbers: ${quote(content)}` };
  }

  const keys = Object.keys(table);
  const chosen = key ?? (keys.length === 1 ? keys[0] : undefined) ?? 'reward';
  if (!keys.includes(chosen)) {
    const advice = keys.length > 0 ? `; set the check's reward_key to one of ${quote(keys.join(', '))}` : '';
    return { problem: `${rewardPaths.json} has no key ${quote(chosen)}${advice}` };
  }
  const value = table[chosen];
  if (typeof value !== 'number') return { problem: `${quote(chosen)} in ${rewardPaths.json} is not a number` };
  return asFraction(value, rewardPaths.json);
}

function asFraction(reward: number, path: string): Reward {
  return reward >= 0 && reward <= 1 ? { reward } : { problem: `the reward in ${path} is ${reward}, outside 0 to 1` };
}
