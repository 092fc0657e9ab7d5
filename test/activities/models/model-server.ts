import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { askModel, type Endpoint, type ModelFailure, type ModelRequest } from '../../../activities/models/ask-model.ts';
import { type Message, type Reply, replySchema, toolCallsOf } from '../../../core/conversation.ts';
import { newProviderSchema, type Provider, type Wire } from '../../../core/provider.ts';
import { type RawAnswer, type Script, serveScriptedModel } from '../../../infra/scripted-model.ts';

export const apiKey = 'sk-test/0123456789';
export const opening: Message[] = [
  { role: 'system', text: 'Be brief.' },
  { role: 'user', text: 'List the files.' },
];
const tools = [
  {
    name: 'bash',
    description: 'Runs it',
    inputSchema: { type: 'object', properties: { command: { type: 'string' } } },
  },
];

export function endpointAt(baseUrl: string, settings: Partial<Provider> = {}): Endpoint {
  const provider = newProviderSchema.parse({ key: 'mock', baseUrl, ...settings });
  const models: Partial<Record<Wire, string>> = { responses: 'gpt-5', anthropic: 'claude-sonnet-4-6' };
  return { provider, model: models[provider.wire] ?? 'model', apiKey };
}

/** Serves on loopback until the test ends, and returns the base URL. */
export async function listen(listener: RequestListener): Promise<string> {
  const server = createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
}

export async function scripted(script: Script, settings: Partial<Provider> = {}): Promise<Endpoint> {
  const model = await serveScriptedModel(script);
  onTestFinished(model.close);
  return endpointAt(model.baseUrl, settings);
}

export interface Received {
  url: string | undefined;
  headers: IncomingHttpHeaders;
  body: Record<string, unknown>;
}

/** A server that gives every request the same answer, and keeps what it was sent. */
export async function answering(
  answer: RawAnswer,
  wire: Wire = 'chat',
): Promise<{ endpoint: Endpoint; requests: Received[] }> {
  const requests: Received[] = [];
  const baseUrl = await listen(async (request, response) => {
    requests.push({ url: request.url, headers: request.headers, body: (await json(request)) as Received['body'] });
    const { status, headers, body = '' } = answer;
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  return { endpoint: endpointAt(baseUrl, { wire }), requests };
}

/** The reply, as it comes back from storage. */
export async function replyFrom(endpoint: Endpoint, request: Partial<ModelRequest> = {}): Promise<Reply> {
  const outcome = await askModel({ endpoint, messages: opening, tools, ...request });
  if (outcome.kind === 'failure') throw new Error(outcome.failure.message);
  return replySchema.parse(JSON.parse(JSON.stringify(outcome.reply)));
}

export async function failureFrom(endpoint: Endpoint, request: Partial<ModelRequest> = {}): Promise<ModelFailure> {
  const outcome = await askModel({ endpoint, messages: opening, tools, ...request });
  if (outcome.kind === 'reply') throw new Error(`expected a failure, not ${JSON.stringify(outcome.reply)}`);
  return outcome.failure;
}

/** The conversation after `reply`: its tool results, if it made calls, and then a word from the user. */
export function after({ parts }: Reply): Message[] {
  const results = toolCallsOf(parts).map(({ id, name }) => ({ id, name, text: 'a.txt', isError: false }));
  const answers: Message[] = results.length > 0 ? [{ role: 'tool', results }] : [];
  return [...opening, { role: 'assistant', parts }, ...answers, { role: 'user', text: 'Go on.' }];
}

export function completion(message: object, finishReason = 'stop', usage?: object | null): RawAnswer {
  const choices = [
    { index: 0, message: { role: 'assistant', content: null, ...message }, finish_reason: finishReason },
  ];
  return { status: 200, body: { model: 'served', choices, usage } };
}

export const chatCall = { id: 'call_1', type: 'function', function: { name: 'bash', arguments: '{"command":"ls"}' } };
