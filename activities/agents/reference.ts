import { estimateTokens, likelyTokens } from '../../core/compaction/size.ts';
import { limits } from '../../core/limits.ts';
import { speedOf } from '../../core/meter.ts';
import { systemPromptFor } from '../../core/prompts.ts';
import type { RunDefinition } from '../../core/run.ts';
import { fullContext } from '../../core/stopping.ts';
import { toolsFor } from '../../core/tools.ts';
import { transcriptOf } from '../../core/transcript.ts';
import { answerFailure, withModel } from '../call-model.ts';
import { FatalError } from '../context.ts';
import type { Agent, Decision } from './agent.ts';

/** Proctor's own agent: one model, a plain transcript and the tools of `core/tools.ts`. */
export function referenceAgent(definition: RunDefinition): Agent {
  const { spec, provenance, prompts } = definition;
  return {
    needs: { folders: {}, env: {} },

    async systemPrompt(sandbox) {
      const file = await sandbox.readFile('AGENTS.md', limits.requestBytes);
      if (file.kind === 'too-large') throw new FatalError('task', 'AGENTS.md is too large to put in a prompt');
      return systemPromptFor(spec, prompts, file.kind === 'file' ? new TextDecoder().decode(file.content) : null);
    },

    decide: (context, readSession) =>
      withModel(context, provenance, async (ask): Promise<Decision> => {
        const session = readSession();
        const { assignment, turns, view, unread } = session;
        const messages = transcriptOf(session, definition);
        const tools = toolsFor(definition, assignment.kind);
        const estimatedTokens = estimateTokens(messages, tools);
        const likely = likelyTokens(session, estimatedTokens);
        const stop = fullContext(likely, provenance.contextWindow);
        if (stop) return { kind: 'stop', stop };

        const dropped = turns.slice(0, view.droppedThrough).flatMap(({ reply }) => reply.parts);
        const { sampling } = spec;
        const call = await ask({
          session: assignment.session,
          messages,
          tools,
          sampling,
          dropped,
          likelyTokens: likely,
        });
        if (call.kind !== 'reply') return call.kind === 'failure' ? answerFailure(context, call.failure) : call;
        const { usage, seconds } = call.metering;
        const size = { estimatedTokens, contextTokens: usage?.inputTokens ?? likely };
        const tokensPerSecond = speedOf(usage, seconds);
        return {
          kind: 'reply',
          reply: { ...call.reply, ...call.metering, ...size, tokensPerSecond, interventions: unread },
        };
      }),
  };
}
