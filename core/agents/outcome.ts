import { textOf, toolCallsOf } from '../conversation.ts';
import type { Session } from '../session.ts';
import type { Stop } from '../stopping.ts';
import { clip } from '../text.ts';
import { agentName, type ExternalAgent } from './spec.ts';

const outputShown = 1000;

export interface Exit {
  /** Null if a signal ended it. */
  exitCode: number | null;
  /** The end of what it printed. */
  output: string;
}

/** Why the agent's newest call got no reply, if it got none. */
export interface Refusal {
  /** `away` is no doing of the agent's: the provider broke off, or the agent gave up while its call was held. */
  kind: 'context' | 'rejected' | 'away';
  message: string;
}

/**
 * How a session stops when its agent exits by itself. A CLI's exit code and its own report are not believed, since
 * each of them claims success after some failure. A command has nothing else to tell its end by.
 */
export function stopAtExit(agent: ExternalAgent, session: Session, exit: Exit, refusal: Refusal | null): Stop {
  if (refusal) return { stopReason: refusal.kind === 'context' ? 'context' : 'blocked', detail: refusal.message };
  const { parts } = session.turns.findLast(({ reply }) => reply.exchange?.thread === 'main')?.reply ?? {};
  const answer = parts && toolCallsOf(parts).length === 0 ? textOf(parts).trim() : null;
  const isCli = 'name' in agent;
  if (isCli ? answer !== null : exit.exitCode === 0)
    return { stopReason: 'done', detail: answer || describeExit(agent, { ...exit, output: '' }) };
  return { stopReason: isCli ? 'unresolved' : 'blocked', detail: describeExit(agent, exit) };
}

export function describeExit(agent: ExternalAgent, { exitCode, output }: Exit): string {
  const how = exitCode === null ? 'was killed' : `exited with code ${exitCode}`;
  const said = clip(output.trim(), outputShown);
  return `${'name' in agent ? agentName(agent) : 'the command'} ${how}${said && `: ${said}`}`;
}
