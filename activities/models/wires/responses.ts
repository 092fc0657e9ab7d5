import { createOpenAI } from '@ai-sdk/openai';
import { dig, isObject } from '../../../core/json.ts';
import type { WireRequest, WireResult } from './wire.ts';

export async function generate({ connection, model, reasoningEffort, call }: WireRequest): Promise<WireResult> {
  const provider = createOpenAI({
    ...connection,
    fetch: (url, init) => connection.fetch(url, { ...init, body: withTypedMessages(String(init?.body)) }),
  });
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

/** The package leaves out the type of a message, which OpenAI infers and llama.cpp demands. */
function withTypedMessages(json: string): string {
  const body: { input: object[] } = JSON.parse(json);
  const input = body.input.map((item) => ('role' in item ? { type: 'message', ...item } : item));
  return JSON.stringify({ ...body, input });
}

/** llama.cpp gives a call no item id, and the package refuses a reply that lacks one. */
export function repair(body: unknown): unknown {
  if (!isObject(body) || !Array.isArray(body.output)) return body;
  const output = body.output.map((item) =>
    dig(item, 'type') === 'function_call' ? { ...item, id: item.id ?? item.call_id } : item,
  );
  return { ...body, output };
}
