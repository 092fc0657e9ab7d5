import type { Agent } from './agent.ts';

export function predictionAgent(_patch: string): Agent {
  throw new Error('predictions cannot be applied');
}
