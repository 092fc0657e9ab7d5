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

/** The service refused the token. */
export class UnauthorizedError extends InputError {
  override readonly name: string = 'UnauthorizedError';
}

/** Something that Proctor needs is missing or does not answer. The message says what to install or start. */
export class UnavailableError extends Error {
  override readonly name: string = 'UnavailableError';
}

/** The service itself gave no answer. */
export class UnreachableError extends UnavailableError {
  override readonly name: string = 'UnreachableError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
