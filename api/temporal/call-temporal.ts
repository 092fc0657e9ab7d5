import type { Client } from '@temporalio/client';
import { InputError, messageOf, UnavailableError } from '../../core/errors.ts';

const callMs = 10_000;

/** Makes a request with a deadline. Gives null if it fails with the `expected` error. */
export async function callTemporal<T>(
  client: Client,
  request: () => Promise<T>,
  expected: abstract new (...args: never[]) => Error,
): Promise<T | null> {
  try {
    return await client.connection.withDeadline(Date.now() + callMs, request);
  } catch (cause) {
    if (cause instanceof expected) return null;
    if (cause instanceof InputError) throw cause;
    throw new UnavailableError(`Temporal did not answer (${messageOf(cause)}); try again shortly`, { cause });
  }
}
