import { randomInt } from 'node:crypto';
import type { Finding } from '../../core/preflight.ts';
import { askModel, type Endpoint } from './ask-model.ts';
import type { ModelFailure } from './model-failure.ts';
import { nameOf, remedyFor } from './probe-finding.ts';

/** The longest probe of a provider that may charge for it, and of a model with no stated window. */
const cappedTokens = 32_000;
const sampleWords = 200;
/** Each is one token in every common vocabulary, so a prompt's length is known even when no usage is reported. */
const fillerWords = 'the old man and his dog sat all day but saw not one red car'.split(' ');

type Reading = { failure: ModelFailure } | { failure?: undefined; tokens: number | null; recalled: boolean };

interface Probe {
  endpoint: Endpoint;
  statedWindow: number | null;
  /** The length of the long prompt. */
  tokens: number;
}

/** Sends a prompt that nearly fills the stated window, and sees whether the server read all of it. */
export async function probeContextWindow(
  endpoint: Endpoint,
  statedWindow: number | null,
  signal?: AbortSignal,
): Promise<Finding> {
  // Two short prompts give the template's overhead and the tokens in a word.
  const bare = await read(endpoint, 0, 16, signal);
  if (bare.failure) return unchecked(endpoint, bare.failure);
  // Only where there is no usage does the answer matter, and then the model may need room to reason.
  const answerTokens = bare.tokens === null ? 512 : 16;
  const sample = await read(endpoint, sampleWords, answerTokens, signal);
  if (sample.failure) return unchecked(endpoint, sample.failure);

  const overhead = bare.tokens ?? 100;
  const tokensPerWord = sample.tokens === null ? 1 : (sample.tokens - overhead) / sampleWords;
  const counts = bare.tokens !== null && sample.tokens !== null && tokensPerWord > 0.5;
  if (!counts && !sample.recalled) {
    return inconclusive(endpoint, 'the model could not repeat a number from even a short prompt');
  }

  const room = statedWindow === null ? cappedTokens : Math.floor(statedWindow * 0.95) - answerTokens;
  const tokens = Math.max(overhead, endpoint.provider.local ? room : Math.min(room, cappedTokens));
  const long = await read(
    endpoint,
    Math.floor((tokens - overhead) / (counts ? tokensPerWord : 1)),
    answerTokens,
    signal,
  );
  const probe = { endpoint, statedWindow, tokens };

  if (long.failure)
    return long.failure.kind === 'context' ? refused(probe, long.failure) : unchecked(endpoint, long.failure);
  if (counts && long.tokens !== null) return long.tokens < tokens * 0.95 ? truncated(probe, long.tokens) : whole(probe);
  if (long.recalled) return whole(probe);
  return inconclusive(
    endpoint,
    `a number at the start of about ${format(tokens)} tokens was not repeated: either it was cut off or the model missed it`,
  );
}

async function read(
  endpoint: Endpoint,
  words: number,
  maxOutputTokens: number,
  signal?: AbortSignal,
): Promise<Reading> {
  // A new number at the very start also defeats prompt caches, which some servers leave out of their count.
  const marker = String(randomInt(100_000, 1_000_000));
  const filler = Array.from({ length: words }, (_, index) => fillerWords[index % fillerWords.length]).join(' ');
  const text = `The code is ${marker}.\n\n${filler}\n\nWhat is the code? Answer with the number only.`;
  const messages = [{ role: 'user', text } as const];
  const outcome = await askModel({ endpoint, messages, tools: [], sampling: { maxOutputTokens }, signal });
  if (outcome.kind === 'failure') return { failure: outcome.failure };
  const { usage, parts } = outcome.reply;
  const recalled = parts.some((part) => part.type !== 'tool-call' && part.text.includes(marker));
  return { tokens: usage?.inputTokens ?? null, recalled };
}

function whole({ endpoint, statedWindow, tokens }: Probe): Finding {
  const detail = `${nameOf(endpoint)} read all of a prompt of about ${format(tokens)} tokens`;
  if (statedWindow === null) return ok(`${detail}; no window is stated, and longer prompts were not checked`);
  if (endpoint.provider.local || tokens < cappedTokens) return ok(`${detail}, in a window of ${format(statedWindow)}`);
  return ok(`${detail}; the rest of its window of ${format(statedWindow)} was not checked, to save cost`);
}

function truncated(probe: Probe, readTokens: number): Finding {
  const { endpoint, statedWindow, tokens } = probe;
  return {
    status: statedWindow === null ? 'degraded' : 'fatal',
    detail: `${nameOf(endpoint)} silently truncates: it read ${format(readTokens)} tokens of about ${format(tokens)}`,
    remedy: windowRemedy(probe),
  };
}

function refused(probe: Probe, failure: ModelFailure): Finding {
  const { endpoint, statedWindow, tokens } = probe;
  const detail = `${nameOf(endpoint)} refuses a prompt of about ${format(tokens)} tokens`;
  if (statedWindow === null) return ok(`${detail} and does not truncate it: ${failure.message}`);
  return {
    status: 'degraded',
    detail: `${detail}, below its stated window of ${format(statedWindow)}: ${failure.message}`,
    remedy: windowRemedy(probe),
  };
}

function inconclusive(endpoint: Endpoint, cause: string): Finding {
  return {
    status: 'degraded',
    detail: `the window of ${nameOf(endpoint)} is unconfirmed: the server does not count tokens, and ${cause}`,
    remedy: "check the context length in the server's own settings",
  };
}

function unchecked(endpoint: Endpoint, failure: ModelFailure): Finding {
  const detail = `the window could not be checked: ${failure.message}`;
  return { status: 'degraded', detail, remedy: remedyFor(failure, endpoint) };
}

function ok(detail: string): Finding {
  return { status: 'ok', detail, remedy: null };
}

function windowRemedy({ endpoint }: Probe): string {
  return (
    "raise the server's context length (Ollama: OLLAMA_CONTEXT_LENGTH; llama.cpp: --ctx-size; vLLM: --max-model-len), " +
    `or state the real one with: proctor providers model ${nameOf(endpoint)} --context-window N`
  );
}

function format(tokens: number): string {
  return tokens.toLocaleString('en-US');
}
