import type { Message, ToolDefinition } from '../conversation.ts';
import type { Session } from '../session.ts';
import { messagesOfTurn } from '../transcript.ts';

/** The usual rule of thumb, for where no provider has counted. */
export const charactersPerToken = 4;
/** For the role, the call's id and the markers that a chat template adds. */
const tokensPerPart = 8;

/** Stands in for the window of a model that has none on record, where one is needed to size something. */
export const assumedWindow = 128_000;

export function estimateTokens(messages: readonly Message[], tools: readonly ToolDefinition[] = []): number {
  const texts = messages.flatMap((message) => {
    if (message.role === 'tool') return message.results.map((result) => result.text);
    if (message.role !== 'assistant') return [message.text];
    return message.parts.map((part) => ('text' in part ? part.text : (part.malformed ?? JSON.stringify(part.input))));
  });
  const characters = texts.reduce(
    (sum, text) => sum + text.length,
    tools.length > 0 ? JSON.stringify(tools).length : 0,
  );
  return Math.ceil(characters / charactersPerToken) + texts.length * tokensPerPart;
}

/** Corrects the estimate of a session's next request by the last one that the provider counted. */
export function likelyTokens({ turns }: Session, estimate: number): number {
  const last = turns.findLast(({ reply }) => reply.usage !== null)?.reply;
  if (!last?.estimatedTokens) return estimate;
  const { contextTokens: counted, estimatedTokens } = last;
  const growth = estimate - estimatedTokens;
  return growth >= 0 ? counted + growth : Math.ceil((counted * estimate) / estimatedTokens);
}

/** How many of the latest turns that the model still sees fit in `tokens`. */
export function recentTurnsWithin(session: Session, tokens: number): number {
  const { turns, view } = session;
  let count = 0;
  for (let size = 0; count < turns.length - view.droppedThrough; count += 1) {
    size += estimateTokens(messagesOfTurn(session, turns.length - count));
    if (size > tokens) break;
  }
  return count;
}
