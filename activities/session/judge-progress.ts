import { textOf } from '../../core/conversation.ts';
import {
  type Answer,
  checkpointEvents,
  isCheckpointDue,
  promptRoom,
  questionFor,
} from '../../core/judge/checkpoint.ts';
import { faultAttempts, waitAfter } from '../../core/retries.ts';
import { sessionOf } from '../../core/session.ts';
import { done, hold, type Progress, type Step, type TurnRef } from '../../core/steps.ts';
import { withModel } from '../call-model.ts';
import type { StepContext } from '../context.ts';
import { pauseForProvider } from '../experiments/membership.ts';
import type { ModelFailure } from '../models/ask-model.ts';
import { mayWork } from '../places.ts';

/** The run can do without a verdict, so it does not wait long for one. Any other failure is tried once. */
const attempts: Partial<Record<ModelFailure['kind'], number>> = {
  throttled: faultAttempts,
  unreachable: 3,
  transient: 3,
};

/** A checkpoint: a separate model call reads the session's work after a turn, and may give it guidance. */
export async function judgeProgress(context: StepContext, { session: id, turn }: TurnRef): Promise<Step<Progress>> {
  const { run, step } = context;
  const { log, definition } = run;
  const { judge } = definition.provenance;
  const session = sessionOf(log.events, id);
  if (!judge || session.turns.length !== turn || !isCheckpointDue(run, session)) return done('continue');
  if (!(await mayWork(context))) return hold;

  const original = run.status.sessions.find((each) => each.id === (session.assignment.rescues ?? id));
  // The integration session answers for the whole task, and so for all of the work.
  const from = (original?.kind === 'integration' ? run.status : original)?.snapshots?.first;
  const store = await run.snapshots();
  const diff = from && session.snapshot ? await store.preview(from, session.snapshot, promptRoom(run)) : '';
  const question = questionFor(run, session, diff);
  const messages = [
    { role: 'system', text: definition.prompts.judge },
    { role: 'user', text: question.prompt },
  ] as const;
  const call = await withModel(context, judge, (ask) => ask({ session: id, messages, tools: [] }));

  const record = async (answer: Answer): Promise<Step<Progress>> => {
    await log.append(checkpointEvents(run, session, question, answer), { key: `${id}/${turn}/checkpoint` });
    return done('continue');
  };
  switch (call.kind) {
    case 'reply':
      return record({ text: textOf(call.reply.parts), call: call.metering });
    case 'stop':
      return record({ text: call.stop.detail, call: null, seconds: call.stop.seconds });
    case 'later':
      return call.step;
    case 'failure': {
      const { kind, message, retryAfterSeconds } = call.failure;
      // An experiment would otherwise go on without the judge that it was designed with.
      if (definition.experiment && (kind === 'auth' || kind === 'quota'))
        return pauseForProvider(context, message).then(() => hold);
      const setback = { step, cause: 'fault', message, retryAfterSeconds, attempts: attempts[kind] ?? 1 } as const;
      const wait = waitAfter(log.events, setback);
      if (!wait) return record({ text: message, call: null });
      await log.append([wait]);
      return { status: 'retry', seconds: wait.seconds };
    }
  }
}
