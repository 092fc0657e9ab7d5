import { z } from 'zod';
import { NotFoundError } from '../../core/errors.ts';
import { renderLessons } from '../../core/harness/lessons.ts';
import { sinceRestart } from '../../core/restart.ts';
import { RunLog } from '../../db/run-log.ts';
import { getRun } from '../../db/runs.ts';
import { getTask } from '../../db/tasks.ts';
import { type Routes, runParams } from './routes.ts';

const tags = ['runs'];

export const runOutputRoutes: Routes = async (app, { services }) => {
  const { db } = services;

  app.get(
    '/runs/:id/lessons.md',
    {
      schema: {
        tags,
        summary: "Get the run's lessons, as its next session would see them",
        params: runParams,
        response: { 200: { content: { 'text/markdown': { schema: z.unknown() } } } },
      },
    },
    async ({ params }, reply) =>
      reply.type('text/markdown; charset=utf-8').send(renderLessons((await getRun(db, params.id)).status.lessons)),
  );

  app.get(
    '/runs/:id/artifacts',
    {
      schema: {
        tags,
        summary: "Get the artifacts that the run's task declares, as a tar file",
        params: runParams,
        response: { 200: { content: { 'application/x-tar': { schema: z.unknown() } } } },
      },
    },
    async ({ params: { id } }, reply) => {
      const task = await getTask(db, (await getRun(db, id)).definition.task.digest);
      const events = sinceRestart(await RunLog.readEvents(db, id));
      if (!events.some(({ type }) => type === 'collected')) {
        throw new NotFoundError(
          `run ${id} has no artifacts; they are collected before grading, if its task declares any`,
        );
      }
      return reply.type('application/x-tar').send(await services.artifacts(id, task, events));
    },
  );
};
