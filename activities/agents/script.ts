import { commandSeconds } from '../../core/tools.ts';
import type { Filling } from '../open-sandbox.ts';
import type { Agent, Decision } from './agent.ts';

const input = { command: '/solution/solve.sh', timeoutSeconds: commandSeconds.longest };

const runTheScript: Decision = {
  kind: 'reply',
  reply: {
    parts: [{ type: 'tool-call', id: 'solve', name: 'bash', input }],
    finishReason: null,
    servedModel: null,
    usage: { inputTokens: 0, cachedTokens: 0, cacheWriteTokens: 0, outputTokens: 0 },
    usd: 0,
    charged: { tokens: 0, usd: 0 },
    seconds: 0,
    interventions: [],
    contextTokens: 0,
    estimatedTokens: 0,
    tokensPerSecond: null,
  },
};

/** Puts `files` at /solution, and runs the `solve.sh` among them as a single turn. */
export function scriptAgent(name: string, files: Filling, env: Record<string, string> = {}): Agent {
  return {
    needs: { folders: { '/solution': files }, env },
    systemPrompt: async () => null,
    async decide(_context, session) {
      const result = session().turns[0]?.outcome?.results[0];
      if (!result) return runTheScript;
      const stopReason = result.isError ? 'blocked' : 'done';
      return { kind: 'stop', stop: { stopReason, detail: `${name} ${result.isError ? 'failed' : 'ran'}` } };
    },
  };
}
