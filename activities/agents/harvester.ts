import { assumedWindow, charactersPerToken, estimateTokens } from '../../core/compaction/size.ts';
import { toolCallsOf } from '../../core/conversation.ts';
import { eventsOfType, type RunEvent } from '../../core/events.ts';
import { harvestFile, harvestPrompt, harvestTool, verify } from '../../core/memory/harvest.ts';
import { sessionOf } from '../../core/session.ts';
import { narrate } from '../../core/transcript.ts';
import { RunLog } from '../../db/run-log.ts';
import { answerFailure, withModel } from '../call-model.ts';
import { FatalError } from '../context.ts';
import type { Agent, Decision } from './agent.ts';
import { finish, replyWith, toolCall } from './own-calls.ts';

/** Asks a model once for the decisions in its parent's run. Its one turn writes down what verification made of them. */
export const harvesterAgent: Agent = {
  needs: { folders: {}, env: {} },
  systemPrompt: async () => null,

  async decide(context, readSession) {
    const { parent, provenance, spec } = context.run.definition;
    if (parent?.kind !== 'follow-up')
      throw new FatalError('task', "the harvester reads another run; it is a memory study's `harvest`");
    const events = await RunLog.readEvents(context.db, parent.id);
    const account = accountOf(events, ((provenance.contextWindow ?? assumedWindow) * charactersPerToken) / 2);
    const paths = eventsOfType(events, 'changes').flatMap(({ files }) => files.map(({ path }) => path));

    return withModel(context, provenance, async (ask): Promise<Decision> => {
      const { assignment, instruction } = readSession();
      const [messages, tools] = [harvestPrompt(instruction, account), [harvestTool]];
      const call = await ask({ session: assignment.session, messages, tools, sampling: spec.sampling });
      if (call.kind !== 'reply') return call.kind === 'failure' ? answerFailure(context, call.failure) : call;

      const proposals = toolCallsOf(call.reply.parts).find(({ name }) => name === harvestTool.name)?.input.records;
      const calls = Array.isArray(proposals)
        ? [
            toolCall('write', { path: harvestFile, content: JSON.stringify(verify(proposals, account, paths)) }),
            finish('done', 'harvested'),
          ]
        : [finish('blocked', `the model did not call ${harvestTool.name}`)];
      return replyWith(call, calls, estimateTokens(messages, tools));
    });
  },
};

/** What the agent said and did. Its instruction is left out, or records that it was given would be found again. */
function accountOf(events: readonly RunEvent[], room: number): string {
  const sessions = eventsOfType(events, 'session_assigned').map(({ session }) => sessionOf(events, session));
  return sessions
    .map((session) => narrate(session, session.inheritedTurns + 1, session.turns.length, room / sessions.length))
    .join('\n');
}
