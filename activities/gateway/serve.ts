import { timingSafeEqual } from 'node:crypto';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { hashOf } from '../../core/fingerprint.ts';
import { AgentRequest } from '../../core/gateway/request.ts';
import { gatewayWires } from '../../core/gateway/wires.ts';
import { isObject, parseJson } from '../../core/json.ts';
import { formatBytes, limits } from '../../core/limits.ts';

/** A model call that has the right token and can be read. */
export interface Call {
  request: AgentRequest;
  headers: Record<string, string>;
  /** With its question mark, or empty. */
  query: string;
  response: ServerResponse;
}

export interface Desk {
  token: string;
  model: string | null;
  answer(call: Call): void;
  /** Told of each call with the right token that could not be read. */
  turnedAway(message: string): void;
}

/** The gateway's HTTP side. It listens on no port: its connections come from one launch's relay. */
export function gatewayServer(desk: Desk): Server {
  // A call may be held for any time, and the agent's client decides when a connection has been idle for long enough.
  const patient = { requestTimeout: 0, headersTimeout: 0, keepAliveTimeout: 0 };
  return createServer(patient, (request, response) => route(desk, request, response).catch(() => response.destroy()));
}

async function route(desk: Desk, incoming: IncomingMessage, response: ServerResponse): Promise<void> {
  const headers = Object.fromEntries(Object.entries(incoming.headers).map(([name, value]) => [name, String(value)]));
  const offered = [headers['x-api-key'], headers.authorization?.replace(/^Bearer +/i, '')];
  if (!offered.some((token) => isSame(token, desk.token))) {
    return sendError(response, 401, 'authentication_error', "this is not the token of the agent's launch");
  }
  const { pathname, search: query } = new URL(incoming.url ?? '/', 'http://gateway');
  if (incoming.method === 'GET' && pathname === '/v1/models') {
    return sendJson(response, 200, { object: 'list', data: desk.model ? [{ id: desk.model, object: 'model' }] : [] });
  }
  const wires = Object.values(gatewayWires);
  const wire = wires.find(({ path }) => incoming.method === 'POST' && pathname === `/v1/${path}`);
  if (!wire) {
    const served = wires.map(({ path }) => `/v1/${path}`).join(', ');
    return sendError(response, 404, 'not_found_error', `the gateway serves only POST ${served}`);
  }

  const bytes = await readBody(incoming);
  const body = bytes && parseJson(bytes.toString());
  if (isObject(body)) return desk.answer({ request: new AgentRequest(wire, body), headers, query, response });
  const message = `the request ${bytes ? 'is not a JSON object' : `is larger than ${formatBytes(limits.gatewayRequestBytes)}`}`;
  desk.turnedAway(message);
  sendError(response, bytes ? 400 : 413, bytes ? 'invalid_request_error' : 'request_too_large', message);
}

/** Null if it is too large. */
async function readBody(incoming: IncomingMessage): Promise<Buffer | null> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of incoming) {
    bytes += chunk.length;
    if (bytes <= limits.gatewayRequestBytes) chunks.push(chunk);
  }
  return bytes <= limits.gatewayRequestBytes ? Buffer.concat(chunks) : null;
}

function isSame(offered: string | undefined, token: string): boolean {
  return timingSafeEqual(Buffer.from(hashOf(offered)), Buffer.from(hashOf(token)));
}

export function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

/** Clients of every wire can read this shape. */
function sendError(response: ServerResponse, status: number, type: string, message: string): void {
  sendJson(response, status, { type: 'error', error: { type, message } });
}
