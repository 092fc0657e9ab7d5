import { setTimeout as sleep } from 'node:timers/promises';
import { assumedWindow, charactersPerToken } from '../../core/compaction/size.ts';
import { type Reply, textOf } from '../../core/conversation.ts';
import type { ChosenModel } from '../../core/define-run.ts';
import { InputError, UnavailableError } from '../../core/errors.ts';
import {
  type InstructionRequest,
  instructionPrompt,
  type WrittenInstruction,
} from '../../core/from-commit/instruction.ts';
import { costOf } from '../../core/pricing.ts';
import type { ProviderRegistry } from '../../db/providers.ts';
import { askModel } from './ask-model.ts';
import type { ProviderSlots } from './provider-slots.ts';

const attempts = 3;
const longestWaitSeconds = 60;
const cutOff = /^(length|max_tokens|max_output_tokens)$/i;

/** Has a model describe a commit's symptoms. No workflow stands behind this call, so it does its own few retries. */
export async function writeInstruction(
  { providers, slots }: { providers: ProviderRegistry; slots: ProviderSlots },
  chosen: ChosenModel,
  request: InstructionRequest,
  signal: AbortSignal,
): Promise<WrittenInstruction> {
  const { provider, model, settings } = chosen;
  const endpoint = { provider, model, apiKey: (await providers.get(provider.key)).apiKey };
  const halfTheWindow = ((settings.contextWindow ?? assumedWindow) * charactersPerToken) / 2;
  const messages = instructionPrompt(request, halfTheWindow);

  for (let attempt = 1; ; attempt += 1) {
    const outcome = await slots.use(provider, { signal }, () => askModel({ endpoint, messages, tools: [], signal }));
    if (!outcome) continue;
    if (outcome.kind === 'reply') return instructionIn(outcome.reply, chosen);
    const { kind, message, retryAfterSeconds } = outcome.failure;
    if (!['throttled', 'unreachable', 'transient'].includes(kind)) throw new InputError(message);
    if (attempt === attempts) throw new UnavailableError(message);
    await sleep(Math.min(retryAfterSeconds ?? 2 ** attempt, longestWaitSeconds) * 1000, null, { signal });
  }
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
