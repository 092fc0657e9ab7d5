import type { ToolCall } from '../../core/conversation.ts';
import { speedOf } from '../../core/meter.ts';
import type { ModelCall } from '../call-model.ts';
import type { Decision } from './agent.ts';

/* For agents that ask a model for an answer, and make the turn's calls themselves. */

export function toolCall(name: string, input: Record<string, string>, turn = 1): ToolCall {
  return { type: 'tool-call', id: `${name}-${turn}`, name, input };
}

export function finish(status: string, summary: string): ToolCall {
  return toolCall('finish', { status, summary });
}

/** The model's reply, with `calls` in place of any that it made. */
export function replyWith(
  { reply, metering }: Extract<ModelCall, { kind: 'reply' }>,
  calls: readonly ToolCall[],
  estimatedTokens: number,
): Decision {
  const parts = [...reply.parts.filter(({ type }) => type !== 'tool-call'), ...calls];
  const size = { estimatedTokens, contextTokens: metering.usage?.inputTokens ?? estimatedTokens };
  const tokensPerSecond = speedOf(metering.usage, metering.seconds);
  return { kind: 'reply', reply: { ...reply, ...metering, ...size, parts, tokensPerSecond, interventions: [] } };
}
