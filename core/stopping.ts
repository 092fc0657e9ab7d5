import type { Budget } from './budget.ts';
import { type Message, toolCallsOf } from './conversation.ts';
import type { StopReason, ToolResult } from './events.ts';
import { limits } from './limits.ts';
import type { RunStatus } from './run-status.ts';
import type { Turn } from './session.ts';
import { readToolCall } from './tools.ts';

export interface Stop {
  stopReason: StopReason;
  detail: string;
}

/** How many turns in a row may consist of nothing but calls that fit no tool. */
const invalidTurnsAllowed = 5;

/** The limit that leaves no room for another turn, if there is one. */
export function spentBudget(budget: Budget, { usage, charged }: RunStatus, sessionTurns: number): Stop | null {
  const meters: [StopReason, number, number | undefined, string][] = [
    ['seconds', usage.workingSeconds, budget.seconds, 'seconds of working time'],
    ['usd', charged.usd, budget.usd, 'dollars'],
    ['tokens', charged.tokens, budget.tokens, 'tokens'],
    budget.turns
      ? ['turns', usage.turns, budget.turns, 'turns']
      : ['turns', sessionTurns, limits.sessionTurns, 'turns'],
  ];
  for (const [stopReason, used, limit, unit] of meters) {
    if (limit !== undefined && used >= limit) {
      return { stopReason, detail: `the budget is spent: ${Number(used.toFixed(4))} of ${limit} ${unit}` };
    }
  }
  return null;
}

export function secondsLeft(budget: Budget, { usage }: RunStatus): number {
  return (budget.seconds ?? Number.POSITIVE_INFINITY) - usage.workingSeconds;
}

/** Whether the newest of `turns`, whose calls gave `results`, ends its session. */
export function stopAfter(turns: readonly Turn[], results: readonly ToolResult[]): Stop | null {
  const calls = turns.slice(-2).map((turn) => toolCallsOf(turn.reply.parts));
  for (const request of calls.at(-1)?.map(readToolCall) ?? []) {
    if ('name' in request && request.name === 'finish') {
      return { stopReason: request.input.status, detail: request.input.summary };
    }
  }
  if (calls.length === 2 && calls.every((ofTurn) => ofTurn.length === 0)) {
    return { stopReason: 'unresolved', detail: 'two replies in a row called no tool' };
  }
  const recent = [...turns.slice(-invalidTurnsAllowed, -1).map((turn) => turn.outcome?.results ?? []), results];
  if (recent.length === invalidTurnsAllowed && recent.every((ofTurn) => ofTurn.every((result) => result.invalid))) {
    return { stopReason: 'unresolved', detail: `${invalidTurnsAllowed} replies in a row made no valid tool call` };
  }
  return null;
}

/** Four characters a token, the usual rule of thumb, for where no provider has counted. */
export function estimateTokens(messages: readonly Message[]): number {
  const texts = messages.flatMap((message) => {
    if (message.role === 'tool') return message.results.map((result) => result.text);
    if (message.role !== 'assistant') return [message.text];
    return message.parts.map((part) => (part.type === 'tool-call' ? JSON.stringify(part.input) : part.text));
  });
  return Math.ceil(texts.reduce((length, text) => length + text.length, 0) / 4);
}

/**
 * Whether the next request would overflow the window. Most servers refuse such a request, but some drop its oldest
 * messages and answer anyway, and a run on half a conversation must not pass for a whole one.
 */
export function fullContext(turns: readonly Turn[], messages: readonly Message[], window: number | null): Stop | null {
  const counted = turns.at(-1)?.reply.usage?.inputTokens;
  const lastReply = messages.findLastIndex((message) => message.role === 'assistant');
  const tokens = counted === undefined ? estimateTokens(messages) : counted + estimateTokens(messages.slice(lastReply));
  if (window === null || tokens < window) return null;
  return {
    stopReason: 'context',
    detail: `the conversation needs about ${tokens} tokens, and the window is ${window}`,
  };
}
