import { describe, expect, test } from 'vitest';
import { type Reward, readReward } from '../../../core/reports/reward.ts';

function read({ json, text, key }: { json?: string; text?: string; key?: string }): Reward {
  const bytes = (content?: string): Buffer | null => (content === undefined ? null : Buffer.from(content));
  return readReward({ json: bytes(json), text: bytes(text), key });
}

describe('readReward', () => {
  test.each([
    [{ text: '1\n' }, 1],
    [{ text: '\uFEFF.25\r\n' }, 0.25],
    [{ text: '5e-1' }, 0.5],
    [{ json: '{"reward": 0}', text: '1' }, 0],
    [{ json: '{"speed": 90, "reward": 0.5}' }, 0.5],
    [{ json: '{"accuracy": 0.75}' }, 0.75],
    [{ json: '{"reward": 1, "style": 0.25}', key: 'style' }, 0.25],
  ])('reads %j as %d', (files, reward) => {
    expect(read(files)).toEqual({ reward });
  });

  test.each([
    [{}, 'no reward: neither'],
    [{ text: '\n' }, 'reward.txt is empty'],
    [{ json: '', text: '1' }, 'reward.json is empty'],
    [{ text: 'nan' }, 'is not a number'],
    [{ text: '0x1' }, 'is not a number'],
    [{ text: '1\n1' }, 'is not a number'],
    [{ text: '2' }, 'is 2, outside 0 to 1'],
    [{ json: '{"reward": -1}' }, 'is -1, outside 0 to 1'],
    [{ json: '{"reward": 1', text: '1' }, 'is not a JSON object'],
    [{ json: '[1]' }, 'is not a JSON object'],
    [{ json: '{"reward": "1"}' }, 'is not a number'],
    [{ json: '{"a": 1, "b": 1}' }, `has no key "reward"; set the check's reward_key`],
    [{ json: '{"reward": 1}', key: 'style' }, 'has no key "style"'],
    [{ text: '1', key: 'style' }, 'no reward "style"'],
  ])('finds no reward in %j', (files, problem) => {
    expect(read(files)).toEqual({ problem: expect.stringContaining(problem) });
  });
});
