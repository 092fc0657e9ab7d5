import { STATUS_CODES } from 'node:http';
import type { FastifyReply, FastifyRequest } from 'fastify';
import {
  ConflictError,
  InputError,
  messageOf,
  NotFoundError,
  TooLargeError,
  UnavailableError,
} from '../core/errors.ts';
import { formatBytes } from '../core/limits.ts';
import { isOutage, withoutQuery } from '../db/database.ts';
import type { Problem } from './shapes.ts';

const statuses = [
  [NotFoundError, 404],
  [ConflictError, 409],
  [TooLargeError, 413],
  [InputError, 400],
  [UnavailableError, 503],
] as const;

export function sendProblem(reply: FastifyReply, status: number, detail: string): FastifyReply {
  const problem: Problem = { type: 'about:blank', title: STATUS_CODES[status] ?? 'Error', status, detail };
  return reply.code(status).type('application/problem+json').send(JSON.stringify(problem));
}

export function handleError(error: unknown, request: FastifyRequest, reply: FastifyReply): FastifyReply {
  const cause = withoutQuery(error);
  const [, status] = statuses.find(([kind]) => cause instanceof kind) ?? [];
  if (status) return sendProblem(reply, status, messageOf(cause));
  if (isOutage(error))
    return sendProblem(reply, 503, `the database did not answer (${messageOf(cause)}); try again shortly`);

  const { code, statusCode = 500 }: { code?: string; statusCode?: number } = Object(cause);
  if (code === '22021') return sendProblem(reply, 400, 'a name in the request contains a NUL character');
  if (statusCode === 413) {
    // Closing the connection under a client that is still sending would cost it this answer.
    reply.removeHeader('connection');
    return sendProblem(reply, 413, `the request is over the limit of ${formatBytes(request.routeOptions.bodyLimit)}`);
  }
  if (statusCode < 500) return sendProblem(reply, statusCode, messageOf(cause));
  request.log.error({ err: cause }, 'a request failed');
  return sendProblem(reply, 500, `the service failed: ${messageOf(cause)}`);
}
