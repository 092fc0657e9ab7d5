import { timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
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
  /** Resolves when the gateway has let go of the call, which may be long after its agent did. */
  answer(call: Call): Promise<void>;
  /** Told of each call with the right token that could not be read. */
  turnedAway(message: string): void;
}

/** So that the number of requests is bounded too. */
const leastBytes = limits.gatewayHeldBytes / 1024;

/** Counts bytes as held until the request is over. It says whether there was room for them. */
type Hold = (bytes: number) => boolean;

/** The gateway's HTTP side. It listens on no port: its connections come from one launch's relay. */
export function gatewayServer(desk: Desk): Server {
  // A call may be held for any time, and the agent's client decides when a connection has been idle for long enough.
  const patient = { requestTimeout: 0, headersTimeout: 0, keepAliveTimeout: 0 };
  let held = 0;
  return createServer(patient, async (request, response) => {
    let own = 0;
    const hold: Hold = (bytes) => {
      if (held + bytes > limits.gatewayHeldBytes) return false;
      [held, own] = [held + bytes, own + bytes];
      return true;
    };
    await route(desk, request, response, hold).catch(() => response.destroy());
    held -= own;
  });
}

async function route(desk: Desk, incoming: IncomingMessage, response: ServerResponse, hold: Hold): Promise<void> {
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

  const read = await readBody(incoming, hold);
  const body = Buffer.isBuffer(read) && parseJson(read.toString());
  if (isObject(body)) return desk.answer({ request: new AgentRequest(wire, body), headers, query, response });
  const [status, type, message] = unreadable[Buffer.isBuffer(read) ? 'malformed' : read];
  desk.turnedAway(message);
  sendError(response, status, type, message);
}

const unreadable = {
  malformed: [400, 'invalid_request_error', 'the request is not a JSON object'],
  large: [413, 'request_too_large', `the request is larger than ${formatBytes(limits.gatewayRequestBytes)}`],
  crowded: [
    429,
    'rate_limit_error',
    `the agent has more than ${formatBytes(limits.gatewayHeldBytes)} of requests under way`,
  ],
} as const;

async function readBody(incoming: IncomingMessage, hold: Hold): Promise<Buffer | 'large' | 'crowded'> {
  const chunks: Buffer[] = [];
  let [bytes, hasRoom] = [0, hold(leastBytes)];
  incoming.on('data', (chunk: Buffer) => {
    bytes += chunk.length;
    hasRoom &&= bytes <= limits.gatewayRequestBytes && hold(chunk.length);
    if (hasRoom) chunks.push(chunk);
  });
  await once(incoming, 'end');
  if (hasRoom) return Buffer.concat(chunks);
  return bytes > limits.gatewayRequestBytes ? 'large' : 'crowded';
}

function isSame(offered: string | undefined, token: string): boolean {
  const [theirs, ours] = [Buffer.from(offered ?? ''), Buffer.from(token)];
  return theirs.length === ours.length && timingSafeEqual(theirs, ours);
}

export function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

/** Clients of every wire can read this shape. */
export function sendError(response: ServerResponse, status: number, type: string, message: string): void {
  sendJson(response, status, { type: 'error', error: { type, message } });
}
