import { estimateTokens } from '../../core/compaction/size.ts';
import { textOf } from '../../core/conversation.ts';
import { candidatePath, codeIn } from '../../core/induction/candidates.ts';
import { samplePrompt, seedOfSample } from '../../core/induction/sampling.ts';
import { systemPromptFor } from '../../core/prompts.ts';
import type { RunDefinition } from '../../core/run.ts';
import { fullContext } from '../../core/stopping.ts';
import { answerFailure, withModel } from '../call-model.ts';
import type { Agent, Decision } from './agent.ts';
import { finish, replyWith, toolCall } from './own-calls.ts';

/**
 * Asks the same question `samples` times, with no tools and no memory. Each answer is a turn, which saves its code. So
 * it is metered and stored as any reply is, and never bought again.
 */
export function sampleAgent({ spec, provenance, prompts }: RunDefinition): Agent {
  const { samples = 1, sampling } = spec;
  const summary = `drew ${samples} of ${samples}`;
  return {
    needs: { folders: {}, env: {} },
    systemPrompt: async () => systemPromptFor(spec, prompts, null),

    async decide(context, readSession) {
      const session = readSession();
      const number = session.turns.length + 1;
      if (number > samples) return { kind: 'stop', stop: { stopReason: 'done', detail: summary } };
      const messages = samplePrompt(session);
      const estimatedTokens = estimateTokens(messages, []);
      const stop = fullContext(estimatedTokens, provenance.contextWindow);
      if (stop) return { kind: 'stop', stop };

      return withModel(context, provenance, async (ask): Promise<Decision> => {
        const seed = seedOfSample(spec.seed, number);
        const call = await ask({ session: session.assignment.session, messages, tools: [], sampling, seed });
        if (call.kind !== 'reply') return call.kind === 'failure' ? answerFailure(context, call.failure) : call;
        const save = toolCall(
          'write',
          { path: candidatePath(number), content: codeIn(textOf(call.reply.parts)) },
          number,
        );
        return replyWith(call, number < samples ? [save] : [save, finish('done', summary)], estimatedTokens);
      });
    },
  };
}
