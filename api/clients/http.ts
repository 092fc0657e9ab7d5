import { transport } from '#transport';
import {
  ConflictError,
  InputError,
  messageOf,
  NotFoundError,
  UnauthorizedError,
  UnavailableError,
  UnreachableError,
} from '../../core/errors.ts';
import type { Problem } from '../shapes.ts';
import type { AnswerBody, Method } from './transport.ts';

export type Query = Record<string, string | number | boolean | string[] | undefined>;

interface Options {
  body?: object;
  query?: Query;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

const errors: Record<number, typeof InputError> = { 401: UnauthorizedError, 404: NotFoundError, 409: ConflictError };

/** Requests to one service. Refusals are thrown as `InputError`, and anything else as `UnavailableError`. */
export class Http {
  constructor(
    readonly url: string,
    private readonly token: string,
  ) {}

  async json<T>(method: Method, path: string[], options?: Options): Promise<T> {
    const body = await this.send(method, path, options);
    return (await body.json().catch((cause) => Promise.reject(this.unreachable(cause)))) as T;
  }

  async bytes(path: string[], query?: Query): Promise<ArrayBuffer> {
    const body = await this.send('GET', path, { query });
    return body.arrayBuffer().catch((cause) => Promise.reject(this.unreachable(cause)));
  }

  async send(method: Method, path: string[], { body, query = {}, headers, signal }: Options = {}): Promise<AnswerBody> {
    const url = new URL(`${this.url.replace(/\/$/, '')}/v1/${path.map(encodeURIComponent).join('/')}`);
    for (const [name, value] of Object.entries(query))
      for (const item of [value ?? []].flat()) url.searchParams.append(name, String(item));
    const type = body instanceof Uint8Array ? 'application/gzip' : 'application/json';
    const answer = await transport(url, {
      method,
      signal,
      headers: { authorization: `Bearer ${this.token}`, ...(body && { 'content-type': type }), ...headers },
      body: body instanceof Uint8Array ? body : JSON.stringify(body),
    }).catch((cause) => Promise.reject(this.unreachable(cause)));

    const { statusCode: status } = answer;
    if (status < 300) return answer.body;
    const problem = (await answer.body.json().catch(() => null)) as Problem | null;
    const detail = problem?.detail ?? `${this.url} answered ${status}, and does not look like a Proctor service`;
    throw new (status >= 500 ? UnavailableError : (errors[status] ?? InputError))(detail);
  }

  unreachable(cause: unknown): UnreachableError {
    return new UnreachableError(`the service at ${this.url} did not answer (${messageOf(cause)})`, { cause });
  }
}
