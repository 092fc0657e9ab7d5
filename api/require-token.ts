import { createHash, timingSafeEqual } from 'node:crypto';
import type { FastifyInstance } from 'fastify';
import type { Database } from '../db/database.ts';
import { isReadToken } from '../db/read-tokens.ts';
import { sendProblem } from './problems.ts';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** Whether a read-only token may call the route. By default it may call those that are GET. */
    readOnly?: boolean;
  }
}

export function requireToken(app: FastifyInstance, db: Database, token: string): void {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  app.addHook('onRequest', async ({ headers, method, routeOptions }, reply) => {
    const given = /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1] ?? '';
    if (timingSafeEqual(digest(given), digest(token))) return;
    if (await isReadToken(db, given)) {
      if (routeOptions.config.readOnly ?? ['GET', 'HEAD'].includes(method)) return;
      return sendProblem(reply, 403, "this token can only read; ask for the service's own token to do more");
    }
    const problem = given
      ? 'this token is unknown, or was revoked; send another'
      : 'send "Authorization: Bearer TOKEN"';
    const detail = `${problem}, such as PROCTOR_TOKEN or the file named token in the data folder`;
    return sendProblem(reply.header('www-authenticate', 'Bearer'), 401, detail);
  });
}
