import type { LanguageModelV3Message, LanguageModelV3Prompt, SharedV3ProviderOptions } from '@ai-sdk/provider';
import type { Message, ReplyPart } from '../../core/conversation.ts';

type AssistantPart = Extract<LanguageModelV3Message, { role: 'assistant' }>['content'][number];

/**
 * The conversation in the AI SDK's terms. Providers refuse some of what their own models write, and one refused
 * message would fail every later request, so this replays it in a form that all of them accept.
 */
export function promptOf(messages: readonly Message[]): LanguageModelV3Prompt {
  return messages.map((message): LanguageModelV3Message => {
    switch (message.role) {
      case 'system':
        return { role: 'system', content: message.text.toWellFormed() };
      case 'user':
        return { role: 'user', content: [{ type: 'text', text: message.text.toWellFormed() }] };
      case 'assistant':
        return { role: 'assistant', content: withSomethingSaid(message.parts).map(assistantPart) };
      default:
        return {
          role: 'tool',
          content: message.results.map(({ id, name, text, isError }) => ({
            type: 'tool-result',
            toolCallId: id,
            toolName: legalName(name),
            output: { type: isError ? 'error-text' : 'text', value: text.toWellFormed() },
          })),
        };
    }
  });
}

function withSomethingSaid(parts: readonly ReplyPart[]): ReplyPart[] {
  const isBlank = (part: ReplyPart): boolean => part.type === 'text' && part.text.trim() === '';
  const kept = parts.filter((part) => !isBlank(part) || part.opaque);
  const saysSomething = kept.some((part) => part.type !== 'reasoning' && !isBlank(part));
  return saysSomething ? kept : [...kept, { type: 'text', text: '(no reply)' }];
}

function assistantPart(part: ReplyPart): AssistantPart {
  const providerOptions = part.opaque as SharedV3ProviderOptions | undefined;
  if (part.type !== 'tool-call') return { type: part.type, text: part.text.toWellFormed(), providerOptions };
  return { type: 'tool-call', toolCallId: part.id, toolName: legalName(part.name), input: part.input, providerOptions };
}

function legalName(name: string): string {
  return name.replace(/[^\w-]/g, '_').slice(0, 64);
}
