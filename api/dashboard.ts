import { join } from 'node:path';
import fastifyStatic from '@fastify/static';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';

const policy = [
  "default-src 'none'",
  ...['script', 'style', 'font', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // No string can then become markup, even by a library's mistake.
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join('; ');

const pageHeaders = {
  'content-security-policy': policy,
  'cross-origin-opener-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-cache',
};

type SendView = (request: FastifyRequest, reply: FastifyReply) => FastifyReply | null;

/**
 * Serves the built dashboard, which holds no data and so needs no token. Its views have paths that only it knows, so
 * this gives the answer to a browser that opens a path which is no route.
 */
export async function serveDashboard(app: FastifyInstance, folder: string): Promise<SendView> {
  // An asset's name has a hash of its content.
  await app.register(fastifyStatic, {
    root: join(folder, 'assets'),
    prefix: '/assets/',
    immutable: true,
    maxAge: '1y',
  });
  const sendPage = (reply: FastifyReply): FastifyReply =>
    reply.headers(pageHeaders).sendFile('index.html', folder, { cacheControl: false });
  app.get('/', { schema: { hide: true } }, (_request, reply) => sendPage(reply));
  return ({ method, url, headers }, reply) =>
    method === 'GET' && headers.accept?.includes('text/html') && !/^\/(v1|assets)\b/.test(url) ? sendPage(reply) : null;
}
