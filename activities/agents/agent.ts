import type { NewEvent } from '../../core/events.ts';
import type { Session } from '../../core/session.ts';
import type { NoReply } from '../call-model.ts';
import type { StepContext } from '../context.ts';
import type { Purpose } from '../open-sandbox.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';

export type Decision =
  { kind: 'reply'; reply: Omit<NewEvent<'reply'>, 'type' | 'session' | 'turn' | 'runTurn'> } | NoReply;

/** An agent decides each turn's tool calls. Running them, budgets, snapshots and recovery are the session's work. */
export interface Agent {
  /** What its sandbox needs beside the workspace. */
  needs: Pick<Purpose, 'folders' | 'env'>;
  systemPrompt(sandbox: Sandbox): Promise<string | null>;
  /** `session` reads the log anew on each call, because a decision may have to wait before it is made. */
  decide(context: StepContext, session: () => Session): Promise<Decision>;
}
