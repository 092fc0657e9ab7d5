import { type Reply, textOf } from '../../core/conversation.ts';
import type { ChosenModel } from '../../core/define-run.ts';
import {
  type InstructionRequest,
  instructionPrompt,
  type WrittenInstruction,
} from '../../core/from-commit/instruction.ts';
import { costOf } from '../../core/pricing.ts';
import { askDirectly, halfTheWindow, type ModelAccess } from './ask-directly.ts';

const cutOff = /^(length|max_tokens|max_output_tokens)$/i;

/** Has a model describe a commit's symptoms. */
export async function writeInstruction(
  access: ModelAccess,
  chosen: ChosenModel,
  request: InstructionRequest,
  signal: AbortSignal,
): Promise<WrittenInstruction> {
  const messages = instructionPrompt(request, halfTheWindow(chosen));
  return instructionIn(await askDirectly(access, chosen, { messages, tools: [] }, signal), chosen);
}

function instructionIn(reply: Reply, { provider, model, settings }: ChosenModel): WrittenInstruction {
  const text = textOf(reply.parts).trim();
  const { inputTokens = null, cachedTokens = null, outputTokens = null } = reply.usage ?? {};
  return {
    text: text === '' || cutOff.test(reply.finishReason ?? '') ? null : text,
    model: `${provider.key}/${model}`,
    scripted: provider.scripted,
    usage: { inputTokens, cachedTokens, outputTokens, usd: costOf(reply.usage, settings.prices) },
  };
}
