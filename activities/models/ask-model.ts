import type { JSONSchema7, LanguageModelV3CallOptions } from '@ai-sdk/provider';
import type { Message, Reply, ReplyPart, Sampling, ToolDefinition } from '../../core/conversation.ts';
import { messageOf } from '../../core/errors.ts';
import { parseJson } from '../../core/json.ts';
import type { Provider, Wire } from '../../core/provider.ts';
import { DeadlineError, withDeadline } from '../awake-clock.ts';
import { answerError } from './answer-error.ts';
import { connectionError } from './connection-error.ts';
import { failureOf, type ModelFailure, ProviderError } from './model-failure.ts';
import { promptOf } from './prompt.ts';
import { replyOf, unparsedReply } from './reply.ts';
import { post } from './transport.ts';
import { UnparsedCallError, unparsedCallError } from './unparsed-call.ts';
import type { WireModule } from './wires/wire.ts';

export type { ModelFailure };

export interface Endpoint {
  provider: Provider;
  model: string;
  apiKey: string | null;
}

export interface ModelRequest {
  endpoint: Endpoint;
  messages: readonly Message[];
  tools: readonly ToolDefinition[];
  /** What the model said that is no longer among the messages. A new call must not take an id from it. */
  dropped?: ReplyPart[];
  sampling?: Sampling;
  seed?: number;
  signal?: AbortSignal;
}

export type ModelOutcome = { kind: 'reply'; reply: Reply } | { kind: 'failure'; failure: ModelFailure };

const wires: Record<Wire, () => Promise<WireModule>> = {
  chat: () => import('./wires/chat.ts'),
  responses: () => import('./wires/responses.ts'),
  anthropic: () => import('./wires/anthropic.ts'),
  gemini: () => import('./wires/gemini.ts'),
  openrouter: () => import('./wires/openrouter.ts'),
};

/** Asks once and never retries, which is the workflow's job. It rejects only when `signal` aborts. */
export async function askModel(request: ModelRequest): Promise<ModelOutcome> {
  const { provider, apiKey } = request.endpoint;
  const deadline = { ms: provider.timeoutSeconds * 1000, what: 'its reply', signal: request.signal };
  try {
    const wire = await wires[provider.wire]();
    return { kind: 'reply', reply: await withDeadline(deadline, (signal) => exchange(wire, request, signal)) };
  } catch (error) {
    request.signal?.throwIfAborted();
    return { kind: 'failure', failure: failureOf(providerError(error), provider, apiKey) };
  }
}

async function exchange(wire: WireModule, request: ModelRequest, signal: AbortSignal): Promise<Reply> {
  const { provider, model, apiKey } = request.endpoint;
  const history: Message[] = [{ role: 'assistant', parts: request.dropped ?? [] }, ...request.messages];
  let answered: string | undefined;

  // Failures are judged here, on the raw answer, so that one set of rules covers every wire.
  const fetch: typeof globalThis.fetch = async (url, init) => {
    const headers = new Headers(init?.headers);
    if (!apiKey) for (const name of ['authorization', 'x-api-key', 'x-goog-api-key']) headers.delete(name);
    const sent = String(init?.body);
    const answer = await post(new URL(String(url)), Object.fromEntries(headers), sent, signal).catch(
      (error: unknown) => {
        throw connectionError(error);
      },
    );
    answered = answer.text;
    const body = parseJson(answer.text);
    const error = (request.tools.length > 0 && unparsedCallError(answer, body)) || answerError(answer, body, sent);
    if (error) throw error;
    return Response.json(wire.repair?.(body) ?? body ?? null);
  };

  try {
    // Given no key at all, the provider packages would take one from the environment and send it to this URL.
    const connection = { baseURL: provider.baseUrl.replace(/\/+$/, ''), apiKey: apiKey ?? '', fetch };
    const { reasoningEffort } = request.sampling ?? {};
    const result = await wire.generate({ connection, model, reasoningEffort, call: callOf(request) });
    return replyOf(result, history);
  } catch (error) {
    if (error instanceof UnparsedCallError) return unparsedReply(error, history);
    if (error instanceof ProviderError || answered === undefined) throw error;
    throw new ProviderError('transient', `sent a reply that the ${provider.wire} wire cannot read: ${answered}`);
  }
}

function callOf({ messages, tools, sampling, seed }: ModelRequest): LanguageModelV3CallOptions {
  return {
    prompt: promptOf(messages),
    tools: tools.map(({ name, description, inputSchema }) => ({
      type: 'function',
      name,
      description,
      inputSchema: withoutMaxLength(inputSchema),
    })),
    temperature: sampling?.temperature,
    topP: sampling?.topP,
    maxOutputTokens: sampling?.maxOutputTokens,
    seed,
  };
}

/** llama.cpp cannot compile a long `maxLength`, and then silently stops holding any call to its tool's schema. */
function withoutMaxLength(schema: object): JSONSchema7 {
  const isLimit = (key: string, value: unknown): boolean => key === 'maxLength' && typeof value === 'number';
  return JSON.parse(JSON.stringify(schema, (key, value) => (isLimit(key, value) ? undefined : value)));
}

export function providerError(error: unknown): ProviderError {
  if (error instanceof ProviderError) return error;
  if (error instanceof DeadlineError) return new ProviderError('transient', `timed out: ${error.message}`);
  return new ProviderError('rejected', `cannot be sent this request: ${messageOf(error)}`);
}
