import { Agent, request } from 'undici';
import type { Transport } from './transport.ts';

// Building an image or probing a local model can take many minutes.
const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0, pipelining: 0 });

export const transport: Transport = (url, options) => request(url, { ...options, dispatcher });
