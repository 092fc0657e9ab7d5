import type { Agent } from './agent.ts';

/** Leaves the starting state to be graded, which shows what a task gives away for free. */
export const nothingAgent: Agent = {
  needs: { folders: {}, env: {} },
  systemPrompt: async () => null,
  decide: async () => ({ kind: 'stop', stop: { stopReason: 'done', detail: 'did nothing' } }),
};
