import { z } from 'zod';
import { NotFoundError } from '../../core/errors.ts';
import { sinceRestart } from '../../core/restart.ts';
import {
  changesSchema,
  type Span,
  spanOf,
  type WorkPart,
  workPartSchema,
  workspaceFileSchema,
} from '../../core/run-files.ts';
import { RunLog } from '../../db/run-log.ts';
import { getRun } from '../../db/runs.ts';
import { numbersFromText, pageSchema } from '../shapes.ts';
import { type Routes, runParams } from './routes.ts';

const schema = { tags: ['runs'], params: runParams };
const part = numbersFromText(workPartSchema);
const path = z
  .string()
  .min(1)
  .refine((text) => !text.includes('\0'), 'contains a NUL character');
const bytesOf = (type: string) => ({ 200: { content: { [type]: { schema: z.unknown() } } } });

/** Each takes a part of the work, and reads the snapshots before and after it. */
export const workspaceRoutes: Routes = async (app, { services }) => {
  const { db } = services;

  async function span(id: string, asked: WorkPart): Promise<Span | null> {
    const { status } = await getRun(db, id);
    const log = asked.turn === undefined ? [] : await RunLog.read(db, id);
    return spanOf(status, sinceRestart(log.map(({ event }) => event)), asked);
  }

  app.get(
    '/runs/:id/diff',
    {
      schema: {
        ...schema,
        summary: "Get the agent's changes so far, or those of a subtask, session or turn, as a patch for git apply",
        querystring: part,
        response: bytesOf('text/x-diff'),
      },
    },
    async ({ params: { id }, query }, reply) => {
      const snapshots = await span(id, query);
      return reply.type('text/x-diff').send(snapshots ? await services.diff(id, snapshots.first, snapshots.last) : '');
    },
  );

  app.get(
    '/runs/:id/changes',
    {
      schema: {
        ...schema,
        summary: 'Get the same changes for reading: each file with its lines, and a patch of bounded size',
        querystring: numbersFromText(workPartSchema.extend({ path: path.optional().describe('Only this file') })),
        response: { 200: changesSchema },
      },
    },
    async ({ params: { id }, query }) => {
      const snapshots = await span(id, query);
      return snapshots ? services.changes(id, snapshots, query.path) : { files: [], patch: '' };
    },
  );

  app.get(
    '/runs/:id/files',
    {
      schema: {
        ...schema,
        summary: "List the workspace's files as they are now, or were after a subtask, session or turn",
        querystring: part,
        response: { 200: pageSchema(workspaceFileSchema) },
      },
    },
    async ({ params: { id }, query }) => {
      const snapshots = await span(id, query);
      return { items: snapshots ? await services.files(id, snapshots.last) : [], next: null };
    },
  );

  app.get(
    '/runs/:id/file',
    {
      schema: {
        ...schema,
        summary: "Get one of those files, or a link's target",
        querystring: numbersFromText(workPartSchema.extend({ path })),
        response: bytesOf('application/octet-stream'),
      },
    },
    async ({ params: { id }, query }, reply) => {
      const snapshots = await span(id, query);
      if (!snapshots) throw new NotFoundError(`run ${id} has no snapshot of that work yet`);
      return reply.type('application/octet-stream').send(await services.file(id, snapshots.last, query.path));
    },
  );
};
