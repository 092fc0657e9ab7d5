import Docker from 'dockerode';
import { messageOf, UnavailableError } from '../../core/errors.ts';
import { withDeadline } from '../awake-clock.ts';

const defaultDeadlineMs = 60_000;
/** For calls that move whole images or folders. */
export const longDeadlineMs = 30 * 60_000;

/** On every image that Proctor builds or saves. */
export const imageLabel = 'proctor.image';
export const fullDisk = /no space left on device|disk quota exceeded/i;
const makeRoom = '; its disk is full, and "proctor prune" removes the old images that Proctor made';

/** A call that the engine did not answer, or refused with the HTTP `status`. */
export class EngineError extends UnavailableError {
  readonly status: number | undefined;

  constructor(what: string, cause: unknown) {
    const said = messageOf(cause).trim();
    super(`Docker could not ${what}: ${said}${fullDisk.test(said) ? makeRoom : ''}`, { cause });
    this.status = (cause as { statusCode?: number } | undefined)?.statusCode;
  }
}

/** Dockerode with a deadline on every call. */
export class Engine {
  readonly #docker: Docker;
  readonly #deadlineMs: number;

  constructor(options?: Docker.DockerOptions, deadlineMs = defaultDeadlineMs) {
    // The engine may close a connection just after a build, which would fail the next call to be sent on it.
    this.#docker = new Docker({ ...options, headers: { Connection: 'close' } });
    this.#deadlineMs = deadlineMs;
  }

  async call<T>(
    what: string,
    work: (docker: Docker, abortSignal: AbortSignal) => Promise<T>,
    ms = this.#deadlineMs,
  ): Promise<T> {
    try {
      return await withDeadline({ ms, what: 'the engine' }, (signal) => work(this.#docker, signal));
    } catch (error) {
      throw new EngineError(what, error);
    }
  }
}

/** For `catch`: turns a refusal with one of these statuses into null. */
export function nullOn(...statuses: number[]): (error: unknown) => null {
  return (error) => {
    if (error instanceof EngineError && error.status !== undefined && statuses.includes(error.status)) return null;
    throw error;
  };
}
