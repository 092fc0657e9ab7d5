export type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

export interface AnswerBody extends AsyncIterable<Uint8Array> {
  json(): Promise<unknown>;
  arrayBuffer(): Promise<ArrayBuffer>;
}

/** One HTTP exchange. `#transport` in package.json names the one for Node and the one for browsers. */
export type Transport = (
  url: URL,
  request: { method: Method; headers: Record<string, string>; body?: string | Uint8Array; signal?: AbortSignal },
) => Promise<{ statusCode: number; body: AnswerBody }>;
