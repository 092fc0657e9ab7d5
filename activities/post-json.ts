import { type HttpAnswer, post } from './models/transport.ts';

/** Gives the answer, or else the rest of a sentence on why there is none. An error's own message may quote a secret. */
export async function postJson(
  url: string,
  body: object,
  { seconds, headers }: { seconds: number; headers?: Record<string, string> },
): Promise<HttpAnswer | string> {
  const signal = AbortSignal.timeout(seconds * 1000);
  try {
    return await post(new URL(url), { 'content-type': 'application/json', ...headers }, JSON.stringify(body), signal);
  } catch (error) {
    const { code, name } = error as NodeJS.ErrnoException;
    return signal.aborted ? `did not answer in ${seconds} s` : `could not be reached (${code ?? name})`;
  }
}
