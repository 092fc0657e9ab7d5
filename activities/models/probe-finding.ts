import type { Endpoint } from './ask-model.ts';
import type { FailureKind, ModelFailure } from './model-failure.ts';
import { isLoopback } from './transport.ts';

export function nameOf({ provider, model }: Endpoint): string {
  return `${provider.key}/${model}`;
}

export function remedyFor({ kind }: ModelFailure, { provider, model }: Endpoint): string {
  const update = `proctor providers update ${provider.key}`;
  const setVariable = provider.apiKeyEnv ? `set ${provider.apiKeyEnv} and restart the service, or ` : '';
  const isOwnServer = provider.local || isLoopback(new URL(provider.baseUrl));
  const remedies: Record<FailureKind, string> = {
    auth: `${setVariable}store a valid key with: ${update} --api-key-stdin`,
    quota: 'add credit to the account, or raise its spending limit',
    throttled: `try again shortly, or send fewer requests at once with: ${update} --max-concurrent N`,
    unreachable: `${isOwnServer ? 'start the server' : 'check the network'}, or correct its address with: ${update} --base-url URL`,
    transient: `try again; if the server is slow, allow it longer with: ${update} --timeout SECONDS`,
    context: 'start the server with a larger context window',
    rejected: `check that the provider serves "${model}" with tools, and that its base URL and wire (${provider.wire}) are right`,
  };
  return remedies[kind];
}
