import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { runEventSchema } from '../../core/events.ts';
import type { Database } from '../../db/database.ts';
import { readEvents } from '../../db/events.ts';
import { getRun } from '../../db/runs.ts';
import { pageOf, pageQuery, pageSchema } from '../shapes.ts';
import { type Routes, runParams } from './routes.ts';

const pollMs = 200;
const pageSize = 200;
const pollsPerKeepAlive = 50;

const seq = z.coerce
  .number()
  .int()
  .min(0)
  .max(2 ** 31 - 1);

export const eventRoutes: Routes = async (app, { services: { db } }) => {
  app.get(
    '/runs/:id/events',
    {
      schema: {
        tags: ['runs'],
        summary: "Read a run's log",
        description:
          'With `Accept: text/event-stream` it is a live stream, which resumes from `Last-Event-ID` and closes ' +
          'after the `ended` event.',
        params: runParams,
        headers: z.looseObject({ 'last-event-id': seq.optional() }),
        querystring: z.strictObject({ ...pageQuery, after: seq.default(0).describe('The seq to start after') }),
        response: {
          200: {
            content: {
              'application/json': { schema: pageSchema(runEventSchema) },
              'text/event-stream': { schema: z.unknown() },
            },
          },
        },
      },
    },
    async ({ params: { id }, query: { after, limit }, headers }, reply) => {
      await getRun(db, id);
      if (headers.accept?.includes('text/event-stream')) {
        const stream = Readable.from(follow(db, id, headers['last-event-id'] ?? after, () => reply.raw.closed));
        return reply.type('text/event-stream').header('cache-control', 'no-store').send(stream);
      }
      const events = (await readEvents(db, id, { after, limit: limit + 1 })).map(({ event }) => event);
      return pageOf(events, limit, (event) => String(event.seq));
    },
  );
};

/** JSON has no raw line break, so nothing in an event can pose as a field of the stream. */
async function* follow(db: Database, id: string, from: number, clientLeft: () => boolean): AsyncGenerator<string> {
  for (let after = from, polls = 0; !clientLeft(); ) {
    // For a client that starts past the last event. Read before the events, so that none is missed.
    const hasEnded = polls % pollsPerKeepAlive === 0 && (await getRun(db, id)).status.outcome !== null;
    const page = await readEvents(db, id, { after, limit: pageSize });
    for (const { event } of page) {
      yield `id: ${event.seq}\ndata: ${JSON.stringify(event)}\n\n`;
      if (event.type === 'ended') return;
      after = event.seq;
    }
    if (page.length === pageSize) continue;
    if (hasEnded) return;
    if (polls++ % pollsPerKeepAlive === 0) yield ': still here\n\n';
    await sleep(pollMs);
  }
}
