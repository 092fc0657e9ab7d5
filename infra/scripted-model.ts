import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { messageOf } from '../core/errors.ts';
import { anthropic } from './scripted-wires/anthropic.ts';
import { chat, chatMessage } from './scripted-wires/chat.ts';
import { responses } from './scripted-wires/responses.ts';
import { type ChatBody, type Reply, type ServerEvent, type Usage, uniqueId, type Wire } from './scripted-wires/wire.ts';

export type { ChatBody, ChatMessage } from './scripted-wires/wire.ts';

export interface ScriptedRequest {
  wire: Wire['name'];
  /** The path and query string. */
  url: string;
  /** The JSON as sent. */
  raw: Record<string, unknown>;
  /** The request in the shape of Chat Completions, so that one script serves every wire. */
  body: ChatBody;
  headers: IncomingHttpHeaders;
  /** One more than the replies in the conversation so far, so that a script needs no state. */
  turn: number;
  /** Aborts when the client goes away. */
  signal: AbortSignal;
}

export interface ScriptedReply {
  text?: string;
  reasoning?: string;
  /** A string input is sent as it stands, so it can be broken JSON. */
  calls?: { name: string; input: object | string; id?: string }[];
  /** Estimated from sizes when left out; null reports none. */
  usage?: Usage | null;
  /** Awaited after a stream's first event. If it rejects, the connection is destroyed there. */
  midway?: () => Promise<void>;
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

interface Stream {
  events: ServerEvent[];
  midway: ScriptedReply['midway'];
}

const bytesPerToken = 4;
const wires = new Map<string | undefined, Wire>([
  ['/v1/chat/completions', chat],
  ['/v1/responses', responses],
  ['/v1/messages', anthropic],
]);

/** Serves `script` on loopback as a model that speaks Chat Completions, Responses and Anthropic Messages. */
export async function serveScriptedModel(script: Script, options: { port?: number } = {}): Promise<ScriptedModel> {
  const server = createServer(async (request, response) => {
    const gone = new AbortController();
    response.on('close', () => response.writableEnded || gone.abort());
    try {
      const answered = await answer(script, request, gone.signal);
      if ('events' in answered) return await stream(answered, response).catch(() => response.destroy());
      const { status, body = '', headers } = answered;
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

async function answer(script: Script, request: IncomingMessage, signal: AbortSignal): Promise<RawAnswer | Stream> {
  const { method, url = '', headers } = request;
  const wire = wires.get(url.split('?')[0]);
  if (method !== 'POST' || !wire) {
    const message = `the scripted model serves only POST ${[...wires.keys()].join(', ')}`;
    return { status: 404, body: { error: { message } } };
  }
  const bytes = await buffer(request);
  const raw: Record<string, unknown> = JSON.parse(bytes.toString());
  const body = wire.asChat(raw);
  const turn = 1 + body.messages.filter(({ role }) => role === 'assistant').length;
  const scripted = await script({ wire: wire.name, url, raw, body, headers, turn, signal });
  if ('status' in scripted) return scripted;

  const streamed = raw.stream === true;
  // A turn's number comes round again after compaction and in subagents, and agent CLIs need each id to be new.
  const prefix = wire === chat && !streamed ? `call_${turn}` : uniqueId(wire.callPrefix);
  const reply = fillIn(scripted, prefix, bytes.length);
  if (streamed) return { events: wire.events(reply, raw), midway: scripted.midway };
  return { status: 200, body: wire.whole(reply, raw) };
}

function fillIn(scripted: ScriptedReply, idPrefix: string, requestBytes: number): Reply {
  const calls = (scripted.calls ?? []).map(({ name, input, id }, index) => ({
    id: id ?? `${idPrefix}_${index + 1}`,
    name,
    arguments: typeof input === 'string' ? input : JSON.stringify(input),
  }));
  const reply = { text: scripted.text, reasoning: scripted.reasoning, calls };
  if (scripted.usage === null) return reply;
  const usage = scripted.usage ?? {
    input: Math.ceil(requestBytes / bytesPerToken),
    output: Math.ceil(JSON.stringify(chatMessage(reply)).length / bytesPerToken),
  };
  return { ...reply, usage };
}

async function stream({ events, midway }: Stream, response: ServerResponse): Promise<void> {
  const [first, ...rest] = events.map(({ name, data }) => `${name ? `event: ${name}\n` : ''}data: ${data}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream; charset=utf-8', 'cache-control': 'no-cache' });
  // Destroying the connection would drop an event that is still buffered.
  await new Promise((flushed) => response.write(first, flushed));
  await midway?.();
  for (const event of rest) response.write(event);
  response.end();
}
