import type {
  LanguageModelV3Content,
  LanguageModelV3GenerateResult,
  LanguageModelV3Usage,
  SharedV3Warning,
} from '@ai-sdk/provider';
import {
  type Message,
  type Reply,
  type ReplyPart,
  type TokenUsage,
  type ToolCall,
  toolCallsOf,
} from '../../core/conversation.ts';
import { isObject, parseJson } from '../../core/json.ts';
import { ProviderError } from './model-failure.ts';
import type { UnparsedCallError } from './unparsed-call.ts';

// These are the server's faults. Gemini's MALFORMED_FUNCTION_CALL is the model's, and asking again would flatter it.
const errorFinishes = new Set(['error', 'abort', 'network_error', 'insufficient_system_resource']);

/** The AI SDK's result as a reply that can be stored and that can follow `messages`. */
export function replyOf(result: LanguageModelV3GenerateResult, messages: readonly Message[]): Reply {
  const finishReason = result.finishReason.raw ?? null;
  if (finishReason !== null && errorFinishes.has(finishReason)) {
    throw new ProviderError('transient', `ended its reply with the finish reason "${finishReason}"`);
  }
  const claimId = idClaimer(messages);
  const parts = result.content.flatMap((content) => partOf(content, claimId) ?? []);
  const usage = usageOf(result.usage);
  if (parts.length === 0 && finishReason === null && usage === null) {
    throw new ProviderError('transient', 'sent a reply with no content, finish reason or usage');
  }
  return {
    parts,
    finishReason,
    servedModel: result.response?.modelId || null,
    usage,
    ...(result.usage.raw && { rawUsage: result.usage.raw }),
    ...(result.warnings.length > 0 && { warnings: [...new Set(result.warnings.map(describeWarning))] }),
  };
}

/** The reply that a server withheld because it could not parse the tool call in it. */
export function unparsedReply({ output, toolName, message }: UnparsedCallError, messages: readonly Message[]): Reply {
  const id = idClaimer(messages)('');
  return {
    parts: [{ type: 'tool-call', id, name: toolName ?? 'unnamed', input: {}, malformed: output }],
    finishReason: null,
    servedModel: null,
    usage: null,
    warnings: [`${message}, and reported no usage`],
  };
}

function partOf(content: LanguageModelV3Content, claimId: (sent: string) => string): ReplyPart | null {
  const opaque = content.providerMetadata && { opaque: content.providerMetadata };
  if (content.type === 'text' || content.type === 'reasoning') {
    return { type: content.type, text: content.text, ...opaque };
  }
  if (content.type !== 'tool-call' || content.providerExecuted) return null;
  const name = content.toolName || 'unnamed';
  return { type: 'tool-call', id: claimId(content.toolCallId), name, ...argumentsOf(content.input), ...opaque };
}

function argumentsOf(sent: string): Pick<ToolCall, 'input' | 'malformed'> {
  const input = sent.trim() === '' ? {} : parseJson(sent);
  return isObject(input) ? { input } : { input: {}, malformed: sent };
}

/** Keeps the model's id where it can, since a signature may refer to it. */
function idClaimer(messages: readonly Message[]): (sent: string) => string {
  const calls = messages.flatMap((message) => (message.role === 'assistant' ? toolCallsOf(message.parts) : []));
  const taken = new Set(calls.map(({ id }) => id));
  return (sent) => {
    let id = sent;
    // Nine letters and digits is the one form that every provider accepts.
    for (let count = taken.size + 1; !/^[\x21-\x7e]+$/.test(id) || taken.has(id); count++) {
      id = `call${String(count).padStart(5, '0')}`;
    }
    taken.add(id);
    return id;
  };
}

function usageOf({ inputTokens, outputTokens }: LanguageModelV3Usage): TokenUsage | null {
  const count = (tokens = 0): number => Math.max(0, Math.round(tokens));
  // No request has no input, so a zero comes from a server that does not count.
  if (count(inputTokens.total) === 0 || outputTokens.total === undefined) return null;
  return {
    inputTokens: count(inputTokens.total),
    cachedTokens: count(inputTokens.cacheRead),
    cacheWriteTokens: count(inputTokens.cacheWrite),
    outputTokens: count(outputTokens.total),
  };
}

function describeWarning(warning: SharedV3Warning): string {
  if (warning.type === 'other') return warning.message;
  return `${warning.feature}: ${warning.details ?? 'not supported'}`;
}
