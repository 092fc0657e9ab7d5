import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { messageOf } from '../core/errors.ts';

export interface ChatMessage {
  role: 'system' | 'user' | 'assistant' | 'tool';
  content: string | null;
  tool_calls?: { id: string; function: { name: string; arguments: string }; [field: string]: unknown }[];
  tool_call_id?: string;
  [field: string]: unknown;
}

export interface ChatBody {
  model: string;
  messages: ChatMessage[];
  tools?: { type: 'function'; function: { name: string; description?: string; parameters: unknown } }[];
  [field: string]: unknown;
}

export interface ScriptedRequest {
  body: ChatBody;
  headers: IncomingHttpHeaders;
  /** One more than the replies in the conversation so far, so that a script needs no state. */
  turn: number;
  /** Aborts when the client goes away. */
  signal: AbortSignal;
}

export interface ScriptedReply {
  text?: string;
  /** A string input is sent as it stands, so it can be broken JSON. */
  calls?: { name: string; input: object | string; id?: string }[];
  /** Estimated from sizes when left out; null reports none. `input` includes `cached`. */
  usage?: { input: number; output: number; cached?: number } | null;
}

/** Any HTTP response. A string body is sent as it stands, and anything else as JSON. */
export interface RawAnswer {
  status: number;
  body?: unknown;
  headers?: Record<string, string>;
}

export type ScriptedAnswer = ScriptedReply | RawAnswer;
export type Script = (request: ScriptedRequest) => ScriptedAnswer | Promise<ScriptedAnswer>;

export interface ScriptedModel {
  baseUrl: string;
  port: number;
  close(): Promise<void>;
}

const bytesPerToken = 4;

/** Serves `script` on loopback as a model that speaks OpenAI Chat Completions. */
export async function serveScriptedModel(script: Script, options: { port?: number } = {}): Promise<ScriptedModel> {
  const server = createServer(async (request, response) => {
    const gone = new AbortController();
    response.on('close', () => response.writableEnded || gone.abort());
    try {
      const { status, body = '', headers } = await answer(script, request, gone.signal);
      const text = typeof body === 'string' ? body : JSON.stringify(body);
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(text);
    } catch (error) {
      response.writeHead(500).end(JSON.stringify({ error: { message: `the script failed: ${messageOf(error)}` } }));
    }
  });
  await once(server.listen(options.port ?? 0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    baseUrl: `http://127.0.0.1:${port}/v1`,
    port,
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}

async function answer(script: Script, request: IncomingMessage, signal: AbortSignal): Promise<RawAnswer> {
  if (request.method !== 'POST' || request.url !== '/v1/chat/completions') {
    return { status: 404, body: { error: { message: 'the scripted model serves only POST /v1/chat/completions' } } };
  }
  const bytes = await buffer(request);
  const body: ChatBody = JSON.parse(bytes.toString());
  const turn = 1 + body.messages.filter(({ role }) => role === 'assistant').length;
  const scripted = await script({ body, headers: request.headers, turn, signal });
  return 'status' in scripted ? scripted : { status: 200, body: completion(scripted, turn, bytes.length) };
}

function completion({ text, calls = [], usage }: ScriptedReply, turn: number, requestBytes: number): object {
  const toolCalls = calls.map(({ name, input, id }, index) => ({
    id: id ?? `call_${turn}_${index + 1}`,
    type: 'function',
    function: { name, arguments: typeof input === 'string' ? input : JSON.stringify(input) },
  }));
  const message = { role: 'assistant', content: text ?? null, tool_calls: calls.length > 0 ? toolCalls : undefined };
  const { input, output, cached } = usage ?? {
    input: Math.ceil(requestBytes / bytesPerToken),
    output: Math.ceil(JSON.stringify(message).length / bytesPerToken),
  };
  const reported = {
    prompt_tokens: input,
    completion_tokens: output,
    total_tokens: input + output,
    prompt_tokens_details: { cached_tokens: cached ?? 0 },
  };
  return {
    id: `chatcmpl-${turn}`,
    object: 'chat.completion',
    created: Math.floor(Date.now() / 1000),
    model: 'scripted',
    choices: [{ index: 0, message, finish_reason: calls.length > 0 ? 'tool_calls' : 'stop' }],
    usage: usage === null ? undefined : reported,
  };
}
