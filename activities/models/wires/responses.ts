import { createOpenAI } from '@ai-sdk/openai';
import type { WireRequest, WireResult } from './wire.ts';

export async function generate({ connection, model, reasoningEffort, call }: WireRequest): Promise<WireResult> {
  const provider = createOpenAI(connection);
  return provider.responses(model).doGenerate({
    ...call,
    seed: undefined,
    // Strict mode, this wire's default, makes every optional argument required.
    tools: call.tools?.map((tool) => ({ ...tool, strict: false })),
    providerOptions: {
      openai: {
        // Reasoning then comes back encrypted, so a paused run does not depend on what the provider keeps.
        store: false,
        // The package would drop the effort for any model that it does not know to reason.
        ...(reasoningEffort && { reasoningEffort, forceReasoning: true }),
      },
    },
  });
}
