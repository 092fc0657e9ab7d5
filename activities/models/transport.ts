import { Agent, type Dispatcher, EnvHttpProxyAgent, request } from 'undici';

export interface HttpAnswer {
  status: number;
  headers: Dispatcher.ResponseData['headers'];
  text: string;
}

/** The server began to answer, so it was reachable, but its answer broke off. */
export class BrokenAnswerError extends Error {
  override readonly name: string = 'BrokenAnswerError';
}

const agentOptions = {
  // The caller's deadline is the only one: these default to 300 s, and would count a closed laptop's time.
  headersTimeout: 0,
  bodyTimeout: 0,
  // A connection for each request. A kept one may have died while the agent's command ran, which looks like an
  // outage and cannot be retried without the risk of paying twice. A handshake costs little beside a model's reply.
  pipelining: 0,
  maxResponseSize: 32 * 1024 * 1024,
};

/** For a gateway, whose agent would keep its own connection. So short a rest is within any server's patience. */
const keptOptions = { ...agentOptions, pipelining: 1, keepAliveTimeout: 2000, keepAliveMaxTimeout: 2000 };

const dispatchers = new Map<string, Dispatcher>();

/** Sends one POST. Redirects are not followed, so the key goes nowhere else. */
export function send(
  url: URL,
  headers: Record<string, string>,
  body: string,
  signal: AbortSignal,
  { keepsConnection = false } = {},
): Promise<Dispatcher.ResponseData> {
  return request(url, { method: 'POST', headers, body, signal, dispatcher: dispatcherFor(url, keepsConnection) });
}

export async function post(...call: Parameters<typeof send>): Promise<HttpAnswer> {
  return readWhole(await send(...call));
}

export async function readWhole(response: Dispatcher.ResponseData): Promise<HttpAnswer> {
  const text = await response.body.text().catch((error: Error) => {
    throw new BrokenAnswerError(error.message);
  });
  return { status: response.statusCode, headers: response.headers, text };
}

export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

function dispatcherFor(url: URL, keepsConnection: boolean): Dispatcher {
  // A proxy cannot reach this machine's loopback, whether or not NO_PROXY says so.
  const Kind = isLoopback(url) ? Agent : EnvHttpProxyAgent;
  const key = `${Kind.name} ${keepsConnection}`;
  const dispatcher = dispatchers.get(key) ?? new Kind(keepsConnection ? keptOptions : agentOptions);
  dispatchers.set(key, dispatcher);
  return dispatcher;
}
