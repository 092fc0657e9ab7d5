/** The user's file, flag or request is wrong. The message names the thing, the cause and the next step. */
export class InputError extends Error {
  override readonly name: string = 'InputError';
}

/** Input past one of the stated limits. */
export class TooLargeError extends InputError {
  override readonly name: string = 'TooLargeError';
}

export class NotFoundError extends InputError {
  override readonly name: string = 'NotFoundError';
}

/** A sound request that the thing's present state rules out, such as pausing a finished run. */
export class ConflictError extends InputError {
  override readonly name: string = 'ConflictError';
}

/** Something that Proctor needs is missing or does not answer. The message says what to install or start. */
export class UnavailableError extends Error {
  override readonly name: string = 'UnavailableError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
