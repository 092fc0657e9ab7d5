import { type Compaction, compactionOf, summaryRequest } from '../../core/compaction/compact.ts';
import { textOf } from '../../core/conversation.ts';
import { sessionOf } from '../../core/session.ts';
import { done, hold, type Progress, type Step, type TurnRef } from '../../core/steps.ts';
import type { Metering } from '../../core/usage.ts';
import { awakeMs } from '../awake-clock.ts';
import { answerFailure, withModel } from '../call-model.ts';
import type { StepContext } from '../context.ts';
import { mayAsk } from '../places.ts';
import { compactionKey, withoutReply } from './ask-agent.ts';

/** Makes the conversation shorter before a turn. Only `structured_eviction` asks a model. */
export async function compactContext(context: StepContext, ref: TurnRef): Promise<Step<Progress>> {
  const { definition, log } = context.run;
  const key = compactionKey(ref.session, ref.turn);
  const start = awakeMs();
  const session = sessionOf(log.events, ref.session);
  const planned = log.has(key) || session.ended ? null : compactionOf(session, definition);
  if (!planned) return done('continue');
  const ownSeconds = Math.ceil(awakeMs() - start) / 1000;

  const record = async (pass: Compaction, call: Metering | null): Promise<Step<Progress>> => {
    const seconds = ownSeconds + (call?.seconds ?? 0);
    await log.append([{ type: 'compacted', session: ref.session, turn: ref.turn, ...pass, seconds, call }], { key });
    return done('continue');
  };
  if (planned.view.droppedThrough === session.view.droppedThrough) return record(planned, null);

  if (!(await mayAsk(context))) return hold;
  const messages = summaryRequest(session, definition, planned);
  const { sampling } = definition.spec;
  const call = await withModel(context, definition.provenance, (ask) =>
    ask({ session: ref.session, messages, tools: [], sampling }),
  );
  if (call.kind === 'failure') return withoutReply(context, ref.session, await answerFailure(context, call.failure));
  if (call.kind !== 'reply') return withoutReply(context, ref.session, call);

  // Asking again for an empty summary would be a second chance, and the earlier one is better than none.
  const summary = textOf(call.reply.parts).trim() || session.view.summary || '(no summary was written)';
  return record(compactionOf(session, definition, summary) ?? planned, call.metering);
}
