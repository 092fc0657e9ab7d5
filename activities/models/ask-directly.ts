import { setTimeout as sleep } from 'node:timers/promises';
import { assumedWindow, charactersPerToken } from '../../core/compaction/size.ts';
import type { Reply } from '../../core/conversation.ts';
import type { ChosenModel } from '../../core/define-run.ts';
import { InputError, UnavailableError } from '../../core/errors.ts';
import type { ProviderRegistry } from '../../db/providers.ts';
import { askModel, type ModelRequest } from './ask-model.ts';
import type { ProviderSlots } from './provider-slots.ts';

const attempts = 3;
const longestWaitSeconds = 60;

export interface ModelAccess {
  providers: ProviderRegistry;
  slots: ProviderSlots;
}

/** For a call that no workflow stands behind, and that therefore does its own few retries. */
export async function askDirectly(
  { providers, slots }: ModelAccess,
  { provider, model }: ChosenModel,
  request: Pick<ModelRequest, 'messages' | 'tools'>,
  signal: AbortSignal,
): Promise<Reply> {
  const endpoint = { provider, model, apiKey: (await providers.get(provider.key)).apiKey };
  for (let attempt = 1; ; attempt += 1) {
    const outcome = await slots.use(provider, { signal }, () => askModel({ ...request, endpoint, signal }));
    if (!outcome) continue;
    if (outcome.kind === 'reply') return outcome.reply;
    const { kind, message, retryAfterSeconds } = outcome.failure;
    if (!['throttled', 'unreachable', 'transient'].includes(kind)) throw new InputError(message);
    if (attempt >= attempts) throw new UnavailableError(message);
    await sleep(Math.min(retryAfterSeconds ?? 2 ** attempt, longestWaitSeconds) * 1000, null, { signal });
  }
}

/** In characters. */
export function halfTheWindow({ settings }: ChosenModel): number {
  return ((settings.contextWindow ?? assumedWindow) * charactersPerToken) / 2;
}
