import { dig } from '../../core/json.ts';
import { type FailureKind, ProviderError } from './model-failure.ts';
import type { HttpAnswer } from './transport.ts';

const longestWaitSeconds = 600;

const overflow = anyOf(
  /context_length_exceeded|exceeds the context window/, // OpenAI
  /prompt is too long|exceed context limit|request_too_large/, // Anthropic
  /maximum context length|maximum model length|model's context length/, // vLLM, OpenRouter
  /exceed_context_size_error|exceeds the available context size/, // llama.cpp
  /input token count.{0,40}exceeds the maximum/, // Gemini
  /maximum prompt length|reduce the length of the messages|greater than the context length/, // xAI, Groq, LM Studio
);
// Not the word "quota": Gemini uses it for limits that lift within a minute.
const outOfCredit = /insufficient[_ ](quota|balance|credits)|credit balance is too low|\blimit: 0\b/i;
const badKey = /API key not valid|API key expired|invalid_api_key|authentication_error/i;
const busy = /overloaded|rate_limit/i;

/** The failure that an HTTP answer reports, if it reports one. `body` is its text as JSON, and `sent` the request's. */
export function answerError(answer: HttpAnswer, body: unknown, sent: string): ProviderError | null {
  const document = Array.isArray(body) ? body[0] : body;
  const error = dig(document, 'error') || dig(document, 'choices', 0, 'error');
  const succeeded = answer.status >= 200 && answer.status < 300;
  if (succeeded && !error) return null;

  const words = wordsOf(error || document) || answer.text.trim();
  // A gateway that has already sent 200 puts the real status in the body.
  const status = succeeded ? innerStatus(error) : answer.status;
  const redirect = answer.headers.location ? `, a redirect to ${answer.headers.location} that is not followed` : '';
  const detail = `answered ${answer.status}${redirect}${words ? `: ${words}` : ' with no body'}`;
  return new ProviderError(kindOf(status, words, sent), detail, retryAfter(answer, error));
}

function kindOf(status: number, words: string, sent: string): FailureKind {
  // The refusal of a bad request quotes it, and an agent's own words must not pause its experiment.
  const tellsOf = (trouble: RegExp): boolean => {
    const [phrase] = trouble.exec(words) ?? [];
    const mayQuote = [400, 404, 422].includes(status);
    return phrase !== undefined && !(mayQuote && sent.toLowerCase().includes(phrase.toLowerCase()));
  };
  if (status === 402 || tellsOf(outOfCredit)) return 'quota';
  // The status comes before the wording, since throttling messages also speak of too many tokens.
  if (status === 429 || status === 529) return 'throttled';
  if (status === 401 || status === 403 || tellsOf(badKey)) return 'auth';
  // Cerebras and Mistral report an overflow with no body.
  if (overflow.test(words) || (words === '' && (status === 400 || status === 413))) return 'context';
  if (status >= 500 && busy.test(words)) return 'throttled';
  if ([502, 503, 504, 521, 522, 523].includes(status)) return 'unreachable';
  return status === 408 || (status >= 500 && status !== 501) ? 'transient' : 'rejected';
}

/** An error's own fields, and not the rest of the body, which may quote the conversation. */
function wordsOf(error: unknown): string {
  if (typeof error === 'string') return error;
  const strings = (...paths: (string | number)[][]): string[] => [
    ...new Set(paths.map((path) => dig(error, ...path)).filter((value) => typeof value === 'string')),
  ];
  const messages = strings(['message'], ['detail'], ['detail', 0, 'msg'], ['metadata', 'raw']).join(': ');
  const labels = strings(['type'], ['code'], ['status']).join(', ');
  return messages && labels ? `${messages} (${labels})` : messages || labels;
}

function innerStatus(error: unknown): number {
  const code = Number(dig(error, 'code') ?? dig(error, 'status'));
  if (code >= 400 && code < 600) return code;
  return dig(error, 'type') === 'invalid_request_error' ? 400 : 500;
}

function retryAfter({ headers }: HttpAnswer, error: unknown): number | null {
  const value = String(headers['retry-after'] ?? geminiRetryDelay(error) ?? '').trim();
  let seconds = Number.NaN;
  if (/^\d+(\.\d+)?s?$/.test(value)) seconds = Number.parseFloat(value);
  // Date.parse finds a date in almost anything, so first look for a time of day.
  else if (/\d\d:\d\d:\d\d/.test(value)) seconds = (Date.parse(value) - Date.now()) / 1000;
  return Number.isNaN(seconds) ? null : Math.min(Math.max(0, Math.ceil(seconds)), longestWaitSeconds);
}

function geminiRetryDelay(error: unknown): unknown {
  const details = dig(error, 'details');
  return Array.isArray(details) ? details.map((detail) => dig(detail, 'retryDelay')).find(Boolean) : undefined;
}

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), 'i');
}
