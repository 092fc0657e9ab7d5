import { Agent, type Dispatcher, request } from 'undici';
import { ConflictError, InputError, messageOf, NotFoundError, UnavailableError } from '../../core/errors.ts';
import type { Problem } from '../shapes.ts';

export type Query = Record<string, string | number | boolean | string[] | undefined>;

interface Options {
  body?: object;
  query?: Query;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

// Building an image or probing a local model can take many minutes.
const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0, pipelining: 0 });

const errors: Record<number, typeof InputError> = { 404: NotFoundError, 409: ConflictError };

/** Requests to one service. Refusals are thrown as `InputError`, and anything else as `UnavailableError`. */
export class Http {
  constructor(
    readonly url: string,
    private readonly token: string,
  ) {}

  async json<T>(method: Dispatcher.HttpMethod, path: string[], options?: Options): Promise<T> {
    const body = await this.send(method, path, options);
    return (await body.json().catch((cause) => Promise.reject(this.unreachable(cause)))) as T;
  }

  async send(
    method: Dispatcher.HttpMethod,
    path: string[],
    { body, query = {}, headers, signal }: Options = {},
  ): Promise<Dispatcher.ResponseData['body']> {
    const url = new URL(`${this.url.replace(/\/$/, '')}/v1/${path.map(encodeURIComponent).join('/')}`);
    for (const [name, value] of Object.entries(query))
      for (const item of [value ?? []].flat()) url.searchParams.append(name, String(item));
    const type = Buffer.isBuffer(body) ? 'application/gzip' : 'application/json';
    const response = await request(url, {
      method,
      dispatcher,
      signal,
      headers: { authorization: `Bearer ${this.token}`, ...(body && { 'content-type': type }), ...headers },
      body: Buffer.isBuffer(body) ? body : JSON.stringify(body),
    }).catch((cause) => Promise.reject(this.unreachable(cause)));

    const { statusCode: status } = response;
    if (status < 300) return response.body;
    const problem = (await response.body.json().catch(() => null)) as Problem | null;
    const detail = problem?.detail ?? `${this.url} answered ${status}, and does not look like a Proctor service`;
    throw new (status >= 500 ? UnavailableError : (errors[status] ?? InputError))(detail);
  }

  unreachable(cause: unknown): UnavailableError {
    return new UnavailableError(`the service at ${this.url} did not answer (${messageOf(cause)})`, { cause });
  }
}
