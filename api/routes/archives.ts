import type { FastifyInstance } from 'fastify';
import { z } from 'zod';

/** The part of a route's schema that says that its body is a tar.gz. */
export const archiveBody = {
  consumes: ['application/gzip'],
  body: z.unknown().meta({ type: 'string', format: 'binary' }),
};

export function readBodiesAsBytes(app: FastifyInstance): void {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, async (_request: unknown, body: Buffer) => body);
}

/** Files that do not compress come out a little larger, and each has a header. */
export function archiveLimit(unpackedBytes: number): number {
  return Math.round(unpackedBytes * 1.1);
}
