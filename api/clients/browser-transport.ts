import type { Transport } from './transport.ts';

export const transport: Transport = async (url, options) => {
  const response = await fetch(url, options as RequestInit);
  const body = {
    json: () => response.json(),
    arrayBuffer: () => response.arrayBuffer(),
    // Safari cannot iterate over a stream.
    async *[Symbol.asyncIterator]() {
      const reader = response.body?.getReader();
      for (let read = await reader?.read(); read && !read.done; read = await reader?.read()) yield read.value;
    },
  };
  return { statusCode: response.status, body };
};
