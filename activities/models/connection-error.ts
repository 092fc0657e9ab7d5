import { messageOf } from '../../core/errors.ts';
import { dig } from '../../core/json.ts';
import { ProviderError } from './model-failure.ts';
import { BrokenAnswerError } from './transport.ts';

const outageCodes = new Set([
  'EADDRNOTAVAIL',
  'EAI_AGAIN',
  'EAI_FAIL',
  'ECONNABORTED',
  'ECONNREFUSED',
  'ECONNRESET',
  'EHOSTDOWN',
  'EHOSTUNREACH',
  'EMFILE',
  'ENETDOWN',
  'ENETUNREACH',
  'ENOTFOUND',
  'EPIPE',
  'ETIMEDOUT',
  'UND_ERR_CONNECT_TIMEOUT',
  'UND_ERR_SOCKET',
]);

/** Tells an outage, which waiting cures, from a wrong URL, certificate or proxy, which it does not. */
export function connectionError(error: unknown): ProviderError {
  const code = String(dig(error, 'code') ?? '');
  // A name with several addresses fails with a code and no message.
  const cause = messageOf(error) || code;
  if (error instanceof BrokenAnswerError) return new ProviderError('transient', `broke off its reply: ${cause}`);
  if (outageCodes.has(code) || /^Proxy response \(50[234]\)/.test(cause)) {
    return new ProviderError('unreachable', `cannot be reached: ${cause}`);
  }
  return new ProviderError('rejected', `cannot be used; check the URL, its certificate and any proxy: ${cause}`);
}
