import { limits } from '../../core/limits.ts';
import { type Prompts, systemPromptFor } from '../../core/prompts.ts';
import type { RunDefinition } from '../../core/run.ts';
import { transcriptOf } from '../../core/session.ts';
import { fullContext } from '../../core/stopping.ts';
import { callModel, withProvider } from '../call-model.ts';
import { FatalError } from '../context.ts';
import type { Agent } from './agent.ts';

/** Proctor's own agent: one model, a plain transcript and the tools of `core/tools.ts`. */
export function referenceAgent({ spec, provenance }: RunDefinition, prompts: Prompts): Agent {
  return {
    needs: { folders: {}, env: {} },

    async systemPrompt(sandbox) {
      const file = await sandbox.readFile(`${provenance.workdir}/AGENTS.md`, limits.requestBytes);
      if (file.kind === 'too-large') throw new FatalError('task', 'AGENTS.md is too large to put in a prompt');
      const text = file.kind === 'file' ? new TextDecoder().decode(file.content) : null;
      return systemPromptFor(prompts.system, spec.systemPrompt, text);
    },

    decide: (context, readSession) =>
      withProvider(context, async (endpoint) => {
        const session = readSession();
        const messages = transcriptOf(session);
        const stop = fullContext(session.turns, messages, provenance.contextWindow);
        if (stop) return { kind: 'stop', stop };
        const call = await callModel(context, { endpoint, messages, tools: prompts.tools });
        return call.kind === 'reply'
          ? { kind: 'reply', reply: { ...call.reply, interventions: session.unread } }
          : call;
      }),
  };
}
