import { createParser } from 'eventsource-parser';
import type { Dispatcher } from 'undici';
import type { Reply } from '../../core/conversation.ts';
import { messageOf } from '../../core/errors.ts';
import { saidIn } from '../../core/gateway/content.ts';
import { isObject, type JsonObject, parseJson } from '../../core/json.ts';
import { withDeadline } from '../awake-clock.ts';
import { answerError } from '../models/answer-error.ts';
import { type Endpoint, providerError } from '../models/ask-model.ts';
import { connectionError } from '../models/connection-error.ts';
import { failureOf, type ModelFailure, ProviderError, withoutKey } from '../models/model-failure.ts';
import { BrokenAnswerError, type HttpAnswer, readWhole, send } from '../models/transport.ts';
import type { Call } from './serve.ts';

/** Any other header might choose an account or, at a provider's own gateway, another place to send the key. */
const requestHeaders =
  /^(accept|user-agent|anthropic-(version|beta)|openai-beta|originator|session[-_]id|x-app|x-(claude-code|codex|openai|stainless)-.+)$/;
const answerHeaders = /^(content-type|(x-)?request-id|openai-model|x-codex-.+)$/;

export interface Forwarding {
  call: Call;
  endpoint: Endpoint;
  /** The call's body, as the provider is to get it. */
  body: string;
  /** Awaited before the agent is sent anything that it could start a tool on. */
  mayAct(): Promise<unknown>;
  signal: AbortSignal;
}

export type Forwarded =
  /** The agent has all of it but its end, which `finish` sends. */
  | { kind: 'reply'; reply: Reply; answer: JsonObject; finish(): void }
  /** `passOn` gives the agent the provider's own words. `said` is what the model had streamed by then. */
  | { kind: 'failure'; failure: ModelFailure; passOn: (() => void) | null; said: string };

type Answered = Pick<Extract<Forwarded, { kind: 'reply' }>, 'finish'> & { answer: unknown };

class RefusedError extends Error {
  constructor(
    readonly problem: ProviderError,
    readonly answer: HttpAnswer,
  ) {
    super();
  }
}

/** Sends a call on with the real key, and streams the reply back. It reads on if the agent hangs up, as that is paid for. */
export async function forward(forwarding: Forwarding): Promise<Forwarded> {
  const { call, endpoint, signal } = forwarding;
  const { provider, apiKey } = endpoint;
  const { wire } = call.request;
  const events: JsonObject[] = [];
  try {
    const deadline = { ms: provider.timeoutSeconds * 1000, what: 'its reply', signal };
    const { answer, finish } = await withDeadline(deadline, (signal) => exchange({ ...forwarding, signal }, events));
    const reply = isObject(answer) && wire.answers.read(answer);
    if (reply) return { kind: 'reply', reply, answer, finish };
    throw new ProviderError('transient', `sent no whole reply of the ${wire.name} wire`);
  } catch (error) {
    signal.throwIfAborted();
    const said = events.map(saidIn).join('');
    if (!(error instanceof RefusedError))
      return { kind: 'failure', failure: failureOf(providerError(error), provider, apiKey), passOn: null, said };
    const { status, text } = error.answer;
    const passOn = (): void => {
      const { response } = call;
      if (response.headersSent) response.end(`event: error\ndata: ${withoutKey(text, apiKey)}\n\n`);
      else
        response.writeHead(Math.max(status, 400), { 'content-type': 'application/json' }).end(withoutKey(text, apiKey));
    };
    return { kind: 'failure', failure: failureOf(error.problem, provider, apiKey), passOn, said };
  }
}

/** A stream's events are added to `events` as they come, so that a failure leaves them to be counted. */
async function exchange(forwarding: Forwarding, events: JsonObject[]): Promise<Answered> {
  const { call, endpoint, body, signal } = forwarding;
  const url = new URL(`${endpoint.provider.baseUrl.replace(/\/+$/, '')}/${call.request.wire.path}${call.query}`);
  const unreachable = (error: unknown): never => {
    throw connectionError(error);
  };
  const upstream = await send(url, headersFor(call, endpoint), body, signal, { keepsConnection: true }).catch(
    unreachable,
  );
  const headers = Object.fromEntries(Object.entries(upstream.headers).filter(([name]) => answerHeaders.test(name)));
  const write = (text: string): void => {
    if (!call.response.headersSent) call.response.writeHead(200, headers);
    call.response.write(text);
  };
  const endWith = (text: string) => (): void => {
    write(text);
    call.response.end();
  };

  if (upstream.statusCode === 200 && String(headers['content-type']).startsWith('text/event-stream')) {
    const rest = await relayEvents(forwarding, upstream, write, events);
    return { answer: call.request.wire.answers.assemble(events), finish: endWith(rest) };
  }
  const whole = await readWhole(upstream).catch(unreachable);
  const answer = parseJson(whole.text);
  requireSuccess(whole, answer, body);
  return { answer, finish: endWith(whole.text) };
}

/** Writes each event as it comes, up to the one that ends the reply. It gives that and what follows it. */
async function relayEvents(
  { call, body, mayAct }: Forwarding,
  upstream: Dispatcher.ResponseData,
  write: (text: string) => void,
  events: JsonObject[],
): Promise<string> {
  const { stageOf, errorIn } = call.request.wire.answers;
  let rest = '';
  for await (const { text, data } of eventsIn(upstream.body)) {
    const event = parseJson(data);
    const stage = isObject(event) ? stageOf(event) : 'open';
    if (isObject(event)) {
      const error = errorIn(event);
      if (error)
        requireSuccess({ status: 200, headers: {}, text: JSON.stringify({ type: 'error', error }) }, { error }, body);
      events.push(event);
    }
    if (rest || stage === 'ends') rest += text;
    else {
      if (stage === 'acts') await mayAct();
      write(text);
    }
  }
  return rest;
}

/** Comments are among them, since they keep an agent's client from giving up on a slow model. */
async function* eventsIn(body: AsyncIterable<Buffer>): AsyncGenerator<{ text: string; data: string }> {
  const parsed: { text: string; data: string }[] = [];
  const parser = createParser({
    onEvent: ({ event, data }) =>
      parsed.push({ data, text: `${event ? `event: ${event}\n` : ''}data: ${data.replaceAll('\n', '\ndata: ')}\n\n` }),
    onComment: (comment) => parsed.push({ data: '', text: `: ${comment}\n\n` }),
  });
  const decoder = new TextDecoder();
  try {
    for await (const bytes of body) {
      parser.feed(decoder.decode(bytes, { stream: true }));
      yield* parsed.splice(0);
    }
  } catch (error) {
    throw connectionError(new BrokenAnswerError(messageOf(error)));
  }
}

function requireSuccess(answer: HttpAnswer, body: unknown, sent: string): void {
  const problem = answerError(answer, body, sent);
  if (problem) throw new RefusedError(problem, answer);
}

function headersFor({ headers: given, request }: Call, { provider, apiKey }: Endpoint): Record<string, string> {
  const isAnthropic = provider.wire === 'anthropic' && request.wire.name === 'anthropic';
  return {
    ...(isAnthropic && { 'anthropic-version': '2023-06-01' }),
    ...Object.fromEntries(Object.entries(given).filter(([name]) => requestHeaders.test(name))),
    'content-type': 'application/json',
    ...(apiKey && (isAnthropic ? { 'x-api-key': apiKey } : { authorization: `Bearer ${apiKey}` })),
  };
}
